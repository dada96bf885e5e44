; Wide instructions, and locals that change their type or size.
; run: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintCompilation
; forbid: (?i)skipped|bailout
; expect: 4 +Locals::farLocals\b
; expect: 4 +Locals::typeDependsOnPath\b
.class public Locals

; Prints a checksum for each of the cases below, in their order.
.method public static main([Ljava/lang/String;)V
  iconst_5
  newarray int
  astore_0
  iconst_0
  istore_1
Round:
  aload_0
  iconst_0
  iload_1
  invokestatic Locals/farLocals(I)I
  invokestatic Locals/tally([III)V
  aload_0
  iconst_1
  iload_1
  invokestatic Locals/needlesslyWide(I)I
  invokestatic Locals/tally([III)V
  aload_0
  iconst_2
  iload_1
  invokestatic Locals/overlapping(I)I
  invokestatic Locals/tally([III)V
  aload_0
  iconst_3
  iload_1
  invokestatic Locals/typeDependsOnPath(I)I
  invokestatic Locals/tally([III)V
  aload_0
  iconst_4
  iload_1
  invokestatic Locals/receiverOverwritten(I)I
  invokestatic Locals/tally([III)V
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

.method static farLocals(I)I
  iload_0
  istore 300
  iload_0
  i2l
  lstore 255
  iload_0
  i2f
  fstore 400
  iload_0
  i2d
  dstore 510
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  astore 600
  iinc 300 -30000
  iinc 0 1000
  iload 300
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  lload 255
  l2i
  invokestatic Locals/mix(II)I
  fload 400
  f2i
  invokestatic Locals/mix(II)I
  dload 510
  d2i
  invokestatic Locals/mix(II)I
  aload 600
  invokevirtual java/lang/Object/hashCode()I
  invokestatic Locals/mix(II)I
  iload_0
  iadd
  ireturn
.end method

.method static needlesslyWide(I)I
  wide iload 0
  wide istore 1
  wide iinc 1 -1
  goto_w Forward
Back:
  wide iload 1
  ldc_w 7
  imul
  ireturn
Forward:
  nop
  goto_w Back
.end method

; A long overwrites a reference, and a reference overwrites half of that long.
.method static overlapping(I)I
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  astore_2
  aload_2
  invokevirtual java/lang/Object/hashCode()I
  i2l
  ldc2_w -3
  lmul
  lstore_1
  lload_1
  l2i
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  astore_2
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  astore_1
  aload_1
  invokevirtual java/lang/Object/hashCode()I
  aload_2
  invokevirtual java/lang/Object/hashCode()I
  invokestatic Locals/mix(II)I
  ireturn
.end method

; After the join, local 1 is dead and holds either an int or a reference.
.method static typeDependsOnPath(I)I
  iload_0
  iconst_1
  iand
  ifeq Even
  ldc 0x7ffffff1
  istore_1
  goto Join
Even:
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  astore_1
Join:
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  invokevirtual java/lang/Object/hashCode()I
  ireturn
.end method

.method static receiverOverwritten(I)I
  new Locals
  dup
  invokespecial Locals/<init>()V
  iload_0
  invokevirtual Locals/forgetThis(I)I
  ireturn
.end method

; It must still unlock the object that it locked.
.method synchronized forgetThis(I)I
  iload_1
  istore_0
  iload_0
  invokestatic java/lang/String/valueOf(I)Ljava/lang/String;
  astore_1
  aload_1
  invokevirtual java/lang/Object/hashCode()I
  iload_0
  iadd
  ireturn
.end method

.method <init>()V
  aload_0
  astore_1
  aconst_null
  astore_0
  aload_1
  invokespecial java/lang/Object/<init>()V
  return
.end method

.method static mix(II)I
  iload_0
  bipush 37
  imul
  iload_1
  ixor
  ireturn
.end method
