; Control flow that no Java source gives.
; run: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintCompilation
; forbid: SKIPPED: (?!unbalanced locks)
; expect: 4 +Flow::irreducible\b
; expect: 4 +Flow::handlerIsBranchTarget\b
; expect: Flow::exitsTwice .*SKIPPED: unbalanced locks
; expect: % .*Flow::longLoop
.class public Flow

; Prints a checksum for each of the cases below, in their order.
.method public static main([Ljava/lang/String;)V
  bipush 14
  newarray int
  astore_0
  iconst_0
  istore_1
Round:
  aload_0
  iconst_0
  iload_1
  invokestatic Flow/irreducible(I)I
  invokestatic Flow/tally([III)V
  aload_0
  iconst_1
  iload_1
  invokestatic Flow/stateMachine(I)I
  invokestatic Flow/tally([III)V
  aload_0
  iconst_2
  iload_1
  invokestatic Flow/loopAtEntry(I)I
  invokestatic Flow/tally([III)V
  aload_0
  iconst_3
  iload_1
  invokestatic Flow/operandsRotate(I)I
  invokestatic Flow/tally([III)V
  aload_0
  iconst_4
  iload_1
  invokestatic Flow/replacedOnStack(I)I
  invokestatic Flow/tally([III)V
  aload_0
  iconst_5
  iload_1
  invokestatic Flow/uninitializedAcrossLoop(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 6
  iload_1
  invokestatic Flow/handlerIsBranchTarget(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 7
  iload_1
  invokestatic Flow/handlerCoversItself(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 8
  iload_1
  invokestatic Flow/handlerSeesLatestStore(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 9
  iload_1
  invokestatic Flow/degenerateBranches(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 10
  iload_1
  invokestatic Flow/unreachableGarbage(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 11
  iload_1
  invokestatic Flow/monitorsInterleave(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 12
  iload_1
  invokestatic Flow/exitsWithoutEntering(I)I
  invokestatic Flow/tally([III)V
  aload_0
  bipush 13
  aload_0
  iload_1
  invokestatic Flow/exitsTwice(Ljava/lang/Object;I)I
  invokestatic Flow/tally([III)V
  iinc 1 1
  iload_1
  sipush 3000
  if_icmplt Round
  getstatic java/lang/System/out Ljava/io/PrintStream;
  aload_0
  invokestatic java/util/Arrays/toString([I)Ljava/lang/String;
  invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
  return
.end method

.method static tally([III)V
  aload_0
  iload_1
  dup2
  iaload
  bipush 31
  imul
  iload_2
  iadd
  iastore
  return
.end method

; A loop with two entries.
.method static irreducible(I)I
  bipush 9
  istore_1
  iload_0
  iconst_1
  iand
  ifeq Second
First:
  iload_0
  iconst_3
  imul
  istore_0
  iinc 1 -1
Second:
  iinc 0 7
  iinc 1 -1
  iload_1
  ifgt First
  iload_0
  ireturn
.end method

; Three blocks that all reach each other, with a reference on the stack throughout.
.method static stateMachine(I)I
  bipush 12
  istore_1
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_3
  irem
  tableswitch 0
  A
  B
  default : C
A:
  invokevirtual java/lang/Object/hashCode()I
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iinc 1 -1
  iload_1
  iconst_1
  iand
  ifeq C
B:
  iinc 1 -1
  iload_1
  iflt Done
  iload_1
  iconst_2
  iand
  ifeq A
C:
  iinc 0 3
  iinc 1 -1
  iload_1
  iconst_4
  iand
  ifeq B
  goto A
Done:
  invokevirtual java/lang/Object/hashCode()I
  iload_0
  iadd
  ireturn
.end method

.method static loopAtEntry(I)I
Top:
  iload_0
  iconst_2
  idiv
  dup
  istore_0
  bipush 10
  if_icmpgt Top
  iload_0
  ireturn
.end method

; The two operands trade places on each turn.
.method static operandsRotate(I)I
  iload_0
  iconst_1
  iconst_5
  istore_1
Loop:
  dup_x1
  iadd
  swap
  iinc 1 -1
  iload_1
  ifgt Loop
  invokestatic Flow/mix(II)I
  ireturn
.end method

.method static replacedOnStack(I)I
  iload_0
  ifne Skip
  invokestatic Flow/longLoop()I
  ireturn
Skip:
  iconst_0
  ireturn
.end method

; Hot enough for on-stack replacement, with operands of each kind waiting below the loop's own.
.method static longLoop()I
  ldc "below"
  ldc2_w 2.5
  ldc 1.5
  lconst_1
  ldc 150000
  istore_0
Loop:
  iload_0
  i2l
  ladd
  ldc2_w 3
  lmul
  iinc 0 -1
  iload_0
  ifgt Loop
  l2i
  swap
  f2i
  iadd
  istore_0
  d2i
  swap
  invokevirtual java/lang/Object/hashCode()I
  iadd
  iload_0
  invokestatic Flow/mix(II)I
  ireturn
.end method

; The object waits for its constructor across a loop that allocates, in a local as well as on the stack.
.method static uninitializedAcrossLoop(I)I
  new java/lang/StringBuilder
  dup
  astore_1
  iconst_3
  istore_2
Loop:
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_0
  iinc 2 -1
  iload_2
  ifgt Loop
  invokespecial java/lang/StringBuilder/<init>()V
  aload_1
  iload_0
  invokevirtual java/lang/StringBuilder/append(I)Ljava/lang/StringBuilder;
  invokevirtual java/lang/Object/toString()Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  ireturn
.end method

; Reached by an exception, by a branch and by falling in.
.method static handlerIsBranchTarget(I)I
  .catch java/lang/ArithmeticException from Try to Handler using Handler
  aconst_null
  iload_0
  iconst_3
  irem
  ifeq Handler
  pop
Try:
  iconst_1
  iload_0
  iconst_1
  iand
  idiv
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
Handler:
  dup
  instanceof java/lang/String
  swap
  instanceof java/lang/Throwable
  invokestatic Flow/mix(II)I
  ireturn
.end method

; The only way round the loop is an exception, from code that the handler itself covers.
.method static handlerCoversItself(I)I
  .catch all from Handler to End using Handler
  aconst_null
Handler:
  pop
  iinc 0 1
  sipush 900
  iload_0
  iconst_2
  iand
  idiv
End:
  ireturn
.end method

; The handler sees the value that local 1 had at whichever division threw, and none of the operands.
.method static handlerSeesLatestStore(I)I
  .catch all from Try to Handler using Handler
  iconst_1
  istore_1
Try:
  lconst_1
  iconst_1
  iload_0
  iconst_1
  iand
  idiv
  iconst_2
  istore_1
  iload_0
  iconst_2
  iand
  idiv
  iconst_3
  istore_1
  ireturn
Handler:
  pop
  iload_1
  ireturn
.end method

.method static degenerateBranches(I)I
  iload_0
  ifeq Next
Next:
  iload_0
  lookupswitch
  default : Extremes
Extremes:
  iload_0
  bipush 31
  ishl
  tableswitch -2147483648
  Lowest
  Lowest
  default : Highest
Lowest:
  iconst_1
  ireturn
Highest:
  ldc 2147483647
  iload_0
  iconst_2
  iand
  isub
  tableswitch 2147483646
  Lowest
  Last
  default : Other
Last:
  iconst_2
  ireturn
Other:
  iconst_3
  ireturn
.end method

; Versions before 51 need not make sense where nothing reaches them.
.method static unreachableGarbage(I)I
  .catch all from Garbage to Live using Tail
  goto Live
Garbage:
  ladd
  astore_0
  aload_1
  ifnull Live
  dup2_x2
Live:
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  ireturn
Tail:
  pop2
  fconst_0
.end method

; The monitors are left in the order in which they were entered.
.method static monitorsInterleave(I)I
  iconst_0
  newarray int
  dup
  astore_1
  monitorenter
  iconst_0
  newarray int
  dup
  astore_2
  monitorenter
  aload_1
  monitorexit
  aload_1
  invokestatic java/lang/Thread/holdsLock(Ljava/lang/Object;)Z
  aload_2
  invokestatic java/lang/Thread/holdsLock(Ljava/lang/Object;)Z
  invokestatic Flow/mix(II)I
  aload_2
  monitorexit
  ireturn
.end method

.method static exitsWithoutEntering(I)I
  .catch java/lang/IllegalMonitorStateException from Try to Handler using Handler
Try:
  iconst_0
  newarray int
  monitorexit
  iconst_0
  ireturn
Handler:
  pop
  iload_0
  ireturn
.end method

; The second exit must throw, although the lock would be taken again at once.
.method static exitsTwice(Ljava/lang/Object;I)I
  .catch java/lang/IllegalMonitorStateException from Try to Handler using Handler
  aload_0
  monitorenter
  aload_0
  monitorexit
Try:
  aload_0
  monitorexit
  aload_0
  monitorenter
  iconst_0
  ireturn
Handler:
  pop
  iload_1
  ireturn
.end method

.method static mix(II)I
  iload_0
  bipush 37
  imul
  iload_1
  ixor
  ireturn
.end method
