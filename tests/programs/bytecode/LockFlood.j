; The locks that a thread holds count against its stack, and all are released when the frame ends.
; flags: -Xss256k
; collect-flags: -XX:CollectEvery=5000
; output: class java.lang.StackOverflowError
; output: false
; output: class java.lang.StackOverflowError
; output: false
.class public LockFlood

.field static first Ljava/lang/Throwable;

.method public static main([Ljava/lang/String;)V
  aload_0
  iconst_0
  invokestatic LockFlood/report(Ljava/lang/Object;Z)V
  aload_0
  iconst_1
  invokestatic LockFlood/report(Ljava/lang/Object;Z)V
  return
.end method

.method static report(Ljava/lang/Object;Z)V
  .catch java/lang/IllegalMonitorStateException from Try to Handler using Handler
Try:
  aload_0
  iload_1
  invokestatic LockFlood/flood(Ljava/lang/Object;Z)V
  return
Handler:
  pop
  getstatic java/lang/System/out Ljava/io/PrintStream;
  dup
  getstatic LockFlood/first Ljava/lang/Throwable;
  invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
  invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
  aload_0
  invokestatic java/lang/Thread/holdsLock(Ljava/lang/Object;)Z
  invokevirtual java/io/PrintStream/println(Z)V
  return
.end method

; Enters one object for ever, or that and then ever new ones.
.method static flood(Ljava/lang/Object;Z)V
  .catch all from Enter to Handler using Handler
Enter:
  aload_0
  monitorenter
  iload_1
  ifeq Enter
  iconst_0
  newarray int
  astore_0
  goto Enter
Handler:
  dup
  putstatic LockFlood/first Ljava/lang/Throwable;
  athrow
.end method
