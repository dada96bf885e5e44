; Small compiled frames that become large interpreter frames overflow the stack like any others.
; run: -Xbatch -XX:CompileThresholdScaling=0.01 -XX:TieredStopAtLevel=1 -XX:DeoptimizeEvery=1 -Xlog:deoptimization
; expect 20: Deoptimizing WideFrames::descend
; forbid: (^.*Deoptimizing WideFrames::descend.*\n){150}
.class public WideFrames

.method static descend()V
  .limit locals 2000
  iconst_1
  iconst_1
  multianewarray [[I 2
  pop
  invokestatic WideFrames/descend()V
  return
.end method

.method public static main([Ljava/lang/String;)V
  .catch java/lang/StackOverflowError from Start to Caught using Caught
Start:
  invokestatic WideFrames/descend()V
  return
Caught:
  pop
  getstatic java/lang/System/out Ljava/io/PrintStream;
  ldc "overflowed"
  invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
  return
.end method
