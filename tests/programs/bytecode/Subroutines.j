; jsr and ret, as old compilers used them for finally, and as they did not.
; run: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintCompilation
; forbid: (?i)skipped|bailout
; expect: 4 +Subroutines::finallyBlock\b
; expect: 4 +Subroutines::nested\b
.class public Subroutines

; Prints a checksum for each of the cases below, in their order.
.method public static main([Ljava/lang/String;)V
  bipush 9
  newarray int
  astore_0
  iconst_0
  istore_1
Round:
  aload_0
  iconst_0
  iload_1
  invokestatic Subroutines/finallyBlock(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  iconst_1
  iload_1
  invokestatic Subroutines/nested(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  iconst_2
  iload_1
  invokestatic Subroutines/returnsFromTwo(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  iconst_3
  iload_1
  invokestatic Subroutines/leavesByBranch(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  iconst_4
  iload_1
  invokestatic Subroutines/leavesByException(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  iconst_5
  iload_1
  invokestatic Subroutines/catchesInside(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  bipush 6
  iload_1
  invokestatic Subroutines/passesOperands(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  bipush 7
  iload_1
  invokestatic Subroutines/switchesInside(I)I
  invokestatic Subroutines/tally([III)V
  aload_0
  bipush 8
  iload_1
  invokestatic Subroutines/neverReturns(I)I
  invokestatic Subroutines/tally([III)V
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

.method static finallyBlock(I)I
  .catch all from Try to End using Any
  .catch java/lang/ArithmeticException from Outer to Caught using Caught
Outer:
  iload_0
  iconst_3
  irem
  istore_1
Try:
  iload_0
  iload_1
  idiv
  istore_2
End:
  jsr Finally
  iload_2
  iload_0
  iadd
  ireturn
Any:
  astore_2
  jsr Finally
  aload_2
  athrow
Finally:
  astore_3
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_0
  ret 3
Caught:
  pop
  iload_0
  ineg
  ireturn
.end method

.method static nested(I)I
  jsr Outer
  jsr Outer
  iload_0
  ireturn
Outer:
  astore_1
  jsr Inner
  iinc 0 5
  jsr Inner
  ret 1
Inner:
  astore_2
  iload_0
  iconst_3
  imul
  istore_0
  ret 2
.end method

.method static returnsFromTwo(I)I
  jsr Outer
  iload_0
  ireturn
Outer:
  astore_1
  jsr Inner
  iload_0
  ineg
  ireturn
Inner:
  astore_2
  iload_0
  iconst_1
  iand
  ifeq Even
  ret 1
Even:
  ret 2
.end method

; As continue does within finally.
.method static leavesByBranch(I)I
  iconst_0
  istore_1
Loop:
  iinc 1 1
  iload_1
  iconst_5
  if_icmpgt Done
  jsr Body
  iinc 0 7
  goto Loop
Body:
  astore_2
  iload_0
  iload_1
  iadd
  iconst_3
  irem
  ifeq Loop
  ret 2
Done:
  iload_0
  ireturn
.end method

.method static leavesByException(I)I
  .catch java/lang/ArithmeticException from Try to Caught using Caught
Try:
  jsr Divide
  iload_0
  ireturn
Divide:
  astore_1
  sipush 1000
  iload_0
  iconst_4
  irem
  idiv
  istore_0
  ret 1
Caught:
  pop
  iinc 0 1
  goto Try
.end method

.method static catchesInside(I)I
  .catch all from Try to End using Caught
  jsr Body
  iinc 0 1
  jsr Body
  iload_0
  ireturn
Body:
  astore_1
Try:
  iload_0
  iconst_3
  newarray int
  iload_0
  iconst_4
  irem
  iaload
  pop2
End:
  goto Leave
Caught:
  pop
  iinc 0 10
Leave:
  ret 1
.end method

; The argument and the result are on the stack, and a call finds the return address there too.
.method static passesOperands(I)I
  iload_0
  jsr_w Hash
  jsr_w Hash
  ireturn
Hash:
  swap
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  swap
  astore 300
  ret 300
.end method

.method static switchesInside(I)I
  jsr Pick
  nop
  jsr Pick
  iload_0
  ireturn
Pick:
  astore_1
  iload_0
  iconst_3
  iand
  tableswitch 0 1
  Zero
  One
  default : Other
Zero:
  iinc 0 1
  goto Leave
One:
  iinc 0 2
Other:
  iload_0
  lookupswitch
  3 : Zero
  6 : One
  default : Leave
Leave:
  ret 1
.end method

.method static neverReturns(I)I
  jsr Away
  iconst_m1
  ireturn
Away:
  pop
  iload_0
  ireturn
.end method
