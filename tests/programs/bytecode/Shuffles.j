; Every form of pop, dup and swap. Each case then allocates, so that a collection may find the shuffled stack.
; run: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintCompilation
; forbid: (?i)skipped|bailout
; expect: 4 +Shuffles::dup2X2BothWide\b
.class public Shuffles

; Prints a checksum for each of the cases below, in their order.
.method public static main([Ljava/lang/String;)V
  bipush 16
  newarray int
  astore_0
  iconst_0
  istore_1
Round:
  aload_0
  iconst_0
  iload_1
  invokestatic Shuffles/popText(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  iconst_1
  iload_1
  invokestatic Shuffles/popTwo(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  iconst_2
  iload_1
  invokestatic Shuffles/popLong(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  iconst_3
  iload_1
  invokestatic Shuffles/swapped(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  iconst_4
  iload_1
  invokestatic Shuffles/dupText(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  iconst_5
  iload_1
  invokestatic Shuffles/dupX1(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 6
  iload_1
  invokestatic Shuffles/dupX2(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 7
  iload_1
  invokestatic Shuffles/dupX2UnderLong(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 8
  iload_1
  invokestatic Shuffles/dup2(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 9
  iload_1
  invokestatic Shuffles/dup2Double(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 10
  iload_1
  invokestatic Shuffles/dup2X1(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 11
  iload_1
  invokestatic Shuffles/dup2X1Long(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 12
  iload_1
  invokestatic Shuffles/dup2X2(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 13
  iload_1
  invokestatic Shuffles/dup2X2Long(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 14
  iload_1
  invokestatic Shuffles/dup2X2UnderDouble(I)I
  invokestatic Shuffles/tally([III)V
  aload_0
  bipush 15
  iload_1
  invokestatic Shuffles/dup2X2BothWide(I)I
  invokestatic Shuffles/tally([III)V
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

; int text -> int
.method static popText(I)I
  iload_0
  iconst_1
  iadd
  iload_0
  iconst_2
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  pop
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  ireturn
.end method

; text int float -> text
.method static popTwo(I)I
  iload_0
  iconst_1
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_2
  iadd
  iload_0
  iconst_3
  iadd
  i2f
  pop2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; text long -> text
.method static popLong(I)I
  iload_0
  iconst_1
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_2
  iadd
  i2l
  ldc2_w 0x100000003
  lmul
  pop2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; text int -> int text
.method static swapped(I)I
  iload_0
  iconst_1
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_2
  iadd
  swap
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  ireturn
.end method

; text -> text text
.method static dupText(I)I
  iload_0
  iconst_1
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  dup
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; int text -> text int text
.method static dupX1(I)I
  iload_0
  iconst_1
  iadd
  iload_0
  iconst_2
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  dup_x1
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; float int text -> text float int text
.method static dupX2(I)I
  iload_0
  iconst_1
  iadd
  i2f
  iload_0
  iconst_2
  iadd
  iload_0
  iconst_3
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  dup_x2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(FI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; long text -> text long text
.method static dupX2UnderLong(I)I
  iload_0
  iconst_1
  iadd
  i2l
  ldc2_w 0x100000003
  lmul
  iload_0
  iconst_2
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  dup_x2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(JI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; text int -> text int text int
.method static dup2(I)I
  iload_0
  iconst_1
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_2
  iadd
  dup2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; double -> double double
.method static dup2Double(I)I
  iload_0
  iconst_1
  iadd
  i2d
  dup2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(DI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(DI)I
  istore_1
  iload_1
  ireturn
.end method

; int text float -> text float int text float
.method static dup2X1(I)I
  iload_0
  iconst_1
  iadd
  iload_0
  iconst_2
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_3
  iadd
  i2f
  dup2_x1
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(FI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(FI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; text long -> long text long
.method static dup2X1Long(I)I
  iload_0
  iconst_1
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_2
  iadd
  i2l
  ldc2_w 0x100000003
  lmul
  dup2_x1
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(JI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(JI)I
  istore_1
  iload_1
  ireturn
.end method

; text int float text -> float text text int float text
.method static dup2X2(I)I
  iload_0
  iconst_1
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_2
  iadd
  iload_0
  iconst_3
  iadd
  i2f
  iload_0
  iconst_4
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  dup2_x2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(FI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(FI)I
  istore_1
  iload_1
  ireturn
.end method

; int text long -> long int text long
.method static dup2X2Long(I)I
  iload_0
  iconst_1
  iadd
  iload_0
  iconst_2
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_3
  iadd
  i2l
  ldc2_w 0x100000003
  lmul
  dup2_x2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(JI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(JI)I
  istore_1
  iload_1
  ireturn
.end method

; double text int -> text int double text int
.method static dup2X2UnderDouble(I)I
  iload_0
  iconst_1
  iadd
  i2d
  iload_0
  iconst_2
  iadd
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  iload_0
  iconst_3
  iadd
  dup2_x2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  invokestatic Shuffles/take(DI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(II)I
  istore_1
  iload_1
  invokestatic Shuffles/take(Ljava/lang/String;I)I
  istore_1
  iload_1
  ireturn
.end method

; long double -> double long double
.method static dup2X2BothWide(I)I
  iload_0
  iconst_1
  iadd
  i2l
  ldc2_w 0x100000003
  lmul
  iload_0
  iconst_2
  iadd
  i2d
  dup2_x2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  istore_1
  iload_1
  invokestatic Shuffles/take(DI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(JI)I
  istore_1
  iload_1
  invokestatic Shuffles/take(DI)I
  istore_1
  iload_1
  ireturn
.end method

.method static take(II)I
  iload_0
  iload_1
  bipush 37
  imul
  iadd
  ireturn
.end method

.method static take(FI)I
  fload_0
  invokestatic java/lang/Float/hashCode(F)I
  iload_1
  bipush 37
  imul
  iadd
  ireturn
.end method

.method static take(JI)I
  lload_0
  invokestatic java/lang/Long/hashCode(J)I
  iload_2
  bipush 37
  imul
  iadd
  ireturn
.end method

.method static take(DI)I
  dload_0
  invokestatic java/lang/Double/hashCode(D)I
  iload_2
  bipush 37
  imul
  iadd
  ireturn
.end method

.method static take(Ljava/lang/String;I)I
  aload_0
  invokevirtual java/lang/Object/hashCode()I
  iload_1
  bipush 37
  imul
  iadd
  ireturn
.end method
