; Finds the start below a million whose Collatz sequence is longest. Watch it climb through the levels with:
;   demi -XX:+PrintCompilation examples/Collatz.j
.class public Collatz

.method static steps(J)I
  .var 0 is n J
  .var 2 is count I
  iconst_0
  istore_2
Step:
  lload_0
  lconst_1
  lcmp
  ifeq Done
  iinc 2 1
  lload_0
  dup2
  l2i
  iconst_1
  iand
  ifne Odd      ; n stays on the stack for either branch
  iconst_1
  lushr
  lstore_0
  goto Step
Odd:
  ldc2_w 3
  lmul
  lconst_1
  ladd
  lstore_0
  goto Step
Done:
  iload_2
  ireturn
.end method

.method public static main([Ljava/lang/String;)V
  .var 1 is start I
  .var 2 is best I
  .var 3 is mostSteps I
  iconst_1
  dup
  istore_1
  istore_2
  iconst_0
  istore_3
Next:
  iload_1
  i2l
  invokestatic Collatz/steps(J)I
  dup
  iload_3
  if_icmple Shorter
  dup
  istore_3
  iload_1
  istore_2
Shorter:
  pop
  iinc 1 1
  iload_1
  ldc 1000000
  if_icmplt Next

  getstatic java/lang/System/out Ljava/io/PrintStream;
  iload_2
  invokevirtual java/io/PrintStream/println(I)V
  return
.end method
