; A frame may exit only the monitors that it entered, and must exit them all.
; run: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:+PrintCompilation
; expect: UnbalancedLocks::returnsHolding .*SKIPPED: unbalanced locks
; expect: 4 +UnbalancedLocks::lendsItsLock\b
; forbid: UnbalancedLocks::lendsItsLock .*SKIPPED
.class public UnbalancedLocks

.method public static main([Ljava/lang/String;)V
  ldc "returnsHolding"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "returnsHoldingTwice"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "throwsHolding"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "diesHolding"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "catchesItsOwnReturn"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "exitsUnheld"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "lendsItsLock"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "borrowsAndGivesBack"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "exitsAndEnters"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "exitsAnother"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "handOverHand"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "entersInALoop"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "exitsItsOwn"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "exitsItsOwnAndThrows"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "exitsItsOwnForAWhile"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "entersItsOwnAgain"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  ldc "throwsFromItsOwn"
  invokestatic UnbalancedLocks/report(Ljava/lang/String;)V
  return
.end method

; Calls the method of that name many times. Prints how it ended, and which locks are left held.
.method static report(Ljava/lang/String;)V
  .catch java/lang/reflect/InvocationTargetException from Call to Called using Threw
  ldc UnbalancedLocks
  aload_0
  iconst_1
  anewarray java/lang/Class
  dup
  iconst_0
  ldc java/lang/Object
  aastore
  invokevirtual java/lang/Class/getDeclaredMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;
  astore_1
  sipush 300
  istore_2
Call:
  aload_1
  aconst_null
  iconst_1
  anewarray java/lang/Object
  dup
  iconst_0
  aload_0
  aastore
  invokevirtual java/lang/reflect/Method/invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;
Called:
  goto Ended
Threw:
  invokevirtual java/lang/Throwable/getCause()Ljava/lang/Throwable;
  invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
Ended:
  astore_3
  iinc 2 -1
  iload_2
  ifgt Call
  aload_0
  invokestatic UnbalancedLocks/print(Ljava/lang/Object;)V
  aload_3
  invokestatic UnbalancedLocks/print(Ljava/lang/Object;)V
  aload_0
  invokestatic java/lang/Thread/holdsLock(Ljava/lang/Object;)Z
  ldc "another"
  invokestatic java/lang/Thread/holdsLock(Ljava/lang/Object;)Z
  ior
  ldc UnbalancedLocks
  invokestatic java/lang/Thread/holdsLock(Ljava/lang/Object;)Z
  ior
  invokestatic java/lang/Boolean/valueOf(Z)Ljava/lang/Boolean;
  invokestatic UnbalancedLocks/print(Ljava/lang/Object;)V
  return
.end method

.method static print(Ljava/lang/Object;)V
  getstatic java/lang/System/out Ljava/io/PrintStream;
  aload_0
  invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
  return
.end method

.method static returnsHolding(Ljava/lang/Object;)V
  aload_0
  monitorenter
  return
.end method

.method static returnsHoldingTwice(Ljava/lang/Object;)V
  aload_0
  monitorenter
  aload_0
  monitorenter
  aload_0
  monitorexit
  return
.end method

; The exception is replaced.
.method static throwsHolding(Ljava/lang/Object;)V
  aload_0
  monitorenter
  aconst_null
  athrow
.end method

; ThreadDeath is not.
.method static diesHolding(Ljava/lang/Object;)V
  aload_0
  monitorenter
  new java/lang/ThreadDeath
  dup
  invokespecial java/lang/ThreadDeath/<init>()V
  athrow
.end method

; The return itself throws, with the monitor still held.
.method static catchesItsOwnReturn(Ljava/lang/Object;)V
  .catch java/lang/IllegalMonitorStateException from Try to Handler using Handler
  aload_0
  monitorenter
Try:
  return
Handler:
  pop
  aload_0
  monitorexit
  return
.end method

.method static exitsUnheld(Ljava/lang/Object;)V
  aload_0
  monitorexit
  return
.end method

; This one is balanced, and may be compiled. Its callees are not.
.method static lendsItsLock(Ljava/lang/Object;)V
  .catch all from Try to Done using Handler
  aload_0
  monitorenter
Try:
  aload_0
  invokestatic UnbalancedLocks/exitsUnheld(Ljava/lang/Object;)V
  aload_0
  monitorexit
Done:
  return
Handler:
  aload_0
  monitorexit
  athrow
.end method

.method static borrowsAndGivesBack(Ljava/lang/Object;)V
  aload_0
  monitorenter
  aload_0
  invokestatic UnbalancedLocks/exitsAndEnters(Ljava/lang/Object;)V
  aload_0
  monitorexit
  return
.end method

.method static exitsAndEnters(Ljava/lang/Object;)V
  aload_0
  monitorexit
  aload_0
  monitorenter
  return
.end method

; The local no longer has the object that was entered.
.method static exitsAnother(Ljava/lang/Object;)V
  aload_0
  monitorenter
  ldc "another"
  astore_0
  aload_0
  monitorexit
  return
.end method

; Out of order, but every monitor is exited.
.method static handOverHand(Ljava/lang/Object;)V
  aload_0
  monitorenter
  ldc "another"
  monitorenter
  aload_0
  monitorexit
  iconst_0
  newarray int
  pop
  ldc "another"
  monitorexit
  return
.end method

.method static entersInALoop(Ljava/lang/Object;)V
  bipush 100
  istore_1
Enter:
  aload_0
  monitorenter
  iinc 1 -1
  iload_1
  ifgt Enter
Exit:
  aload_0
  monitorexit
  iinc 1 1
  iload_1
  bipush 100
  if_icmplt Exit
  return
.end method

.method static synchronized exitsItsOwn(Ljava/lang/Object;)V
  ldc UnbalancedLocks
  monitorexit
  return
.end method

.method static synchronized exitsItsOwnAndThrows(Ljava/lang/Object;)V
  ldc UnbalancedLocks
  monitorexit
  aconst_null
  athrow
.end method

.method static synchronized exitsItsOwnForAWhile(Ljava/lang/Object;)V
  ldc UnbalancedLocks
  monitorexit
  ldc UnbalancedLocks
  monitorenter
  return
.end method

.method static synchronized entersItsOwnAgain(Ljava/lang/Object;)V
  ldc UnbalancedLocks
  monitorenter
  return
.end method

.method static synchronized throwsFromItsOwn(Ljava/lang/Object;)V
  aload_0
  monitorenter
  ldc "another"
  monitorenter
  aload_0
  monitorexit
  ldc "another"
  monitorexit
  aconst_null
  athrow
.end method
