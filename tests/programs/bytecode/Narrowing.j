; An int that is returned or stored as a narrower type is cut to fit, although no i2b says so.
; run: -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintCompilation
; forbid: (?i)skipped|bailout
; expect: 4 +Narrowing::booleanResult\b
; expect: 4 +Narrowing::byteInField\b
.class public Narrowing
.field booleanField Z
.field static booleanStatic Z
.field byteField B
.field static byteStatic B
.field charField C
.field static charStatic C
.field shortField S
.field static shortStatic S

; Prints a checksum for each of the cases below, in their order.
.method public static main([Ljava/lang/String;)V
  bipush 18
  newarray int
  astore_0
  iconst_0
  istore_1
Round:
  aload_0
  iconst_0
  iload_1
  invokestatic Narrowing/booleanResult(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  iconst_1
  iload_1
  invokestatic Narrowing/booleanInField(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  iconst_2
  iload_1
  invokestatic Narrowing/booleanInStatic(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  iconst_3
  iload_1
  invokestatic Narrowing/booleanInArray(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  iconst_4
  iload_1
  invokestatic Narrowing/byteResult(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  iconst_5
  iload_1
  invokestatic Narrowing/byteInField(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 6
  iload_1
  invokestatic Narrowing/byteInStatic(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 7
  iload_1
  invokestatic Narrowing/byteInArray(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 8
  iload_1
  invokestatic Narrowing/charResult(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 9
  iload_1
  invokestatic Narrowing/charInField(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 10
  iload_1
  invokestatic Narrowing/charInStatic(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 11
  iload_1
  invokestatic Narrowing/charInArray(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 12
  iload_1
  invokestatic Narrowing/shortResult(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 13
  iload_1
  invokestatic Narrowing/shortInField(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 14
  iload_1
  invokestatic Narrowing/shortInStatic(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 15
  iload_1
  invokestatic Narrowing/shortInArray(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 16
  iload_1
  invokestatic Narrowing/arrayFromCaller(I)I
  invokestatic Narrowing/tally([III)V
  aload_0
  bipush 17
  iload_1
  invokestatic Narrowing/byteArgument(I)I
  invokestatic Narrowing/tally([III)V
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

.method static booleanResult(I)I
  iload_0
  ldc 40503
  imul
  invokestatic Narrowing/same(I)Z
  ireturn
.end method

.method static same(I)Z
  iload_0
  ireturn
.end method

.method static booleanInField(I)I
  new Narrowing
  dup
  invokespecial Narrowing/<init>()V
  dup
  iload_0
  ldc 40503
  imul
  putfield Narrowing/booleanField Z
  getfield Narrowing/booleanField Z
  ireturn
.end method

.method static booleanInStatic(I)I
  iload_0
  ldc 40503
  imul
  putstatic Narrowing/booleanStatic Z
  getstatic Narrowing/booleanStatic Z
  ireturn
.end method

.method static booleanInArray(I)I
  iconst_1
  newarray boolean
  iconst_0
  dup2
  iload_0
  ldc 40503
  imul
  bastore
  baload
  ireturn
.end method

.method static byteResult(I)I
  iload_0
  ldc 40503
  imul
  invokestatic Narrowing/same(I)B
  ireturn
.end method

.method static same(I)B
  iload_0
  ireturn
.end method

.method static byteInField(I)I
  new Narrowing
  dup
  invokespecial Narrowing/<init>()V
  dup
  iload_0
  ldc 40503
  imul
  putfield Narrowing/byteField B
  getfield Narrowing/byteField B
  ireturn
.end method

.method static byteInStatic(I)I
  iload_0
  ldc 40503
  imul
  putstatic Narrowing/byteStatic B
  getstatic Narrowing/byteStatic B
  ireturn
.end method

.method static byteInArray(I)I
  iconst_1
  newarray byte
  iconst_0
  dup2
  iload_0
  ldc 40503
  imul
  bastore
  baload
  ireturn
.end method

.method static charResult(I)I
  iload_0
  ldc 40503
  imul
  invokestatic Narrowing/same(I)C
  ireturn
.end method

.method static same(I)C
  iload_0
  ireturn
.end method

.method static charInField(I)I
  new Narrowing
  dup
  invokespecial Narrowing/<init>()V
  dup
  iload_0
  ldc 40503
  imul
  putfield Narrowing/charField C
  getfield Narrowing/charField C
  ireturn
.end method

.method static charInStatic(I)I
  iload_0
  ldc 40503
  imul
  putstatic Narrowing/charStatic C
  getstatic Narrowing/charStatic C
  ireturn
.end method

.method static charInArray(I)I
  iconst_1
  newarray char
  iconst_0
  dup2
  iload_0
  ldc 40503
  imul
  castore
  caload
  ireturn
.end method

.method static shortResult(I)I
  iload_0
  ldc 40503
  imul
  invokestatic Narrowing/same(I)S
  ireturn
.end method

.method static same(I)S
  iload_0
  ireturn
.end method

.method static shortInField(I)I
  new Narrowing
  dup
  invokespecial Narrowing/<init>()V
  dup
  iload_0
  ldc 40503
  imul
  putfield Narrowing/shortField S
  getfield Narrowing/shortField S
  ireturn
.end method

.method static shortInStatic(I)I
  iload_0
  ldc 40503
  imul
  putstatic Narrowing/shortStatic S
  getstatic Narrowing/shortStatic S
  ireturn
.end method

.method static shortInArray(I)I
  iconst_1
  newarray short
  iconst_0
  dup2
  iload_0
  ldc 40503
  imul
  sastore
  saload
  ireturn
.end method

; Here the code that stores has not seen the array made.
.method static arrayFromCaller(I)I
  iconst_1
  newarray boolean
  iload_0
  invokestatic Narrowing/storeAndLoad([ZI)I
  iconst_1
  newarray byte
  iload_0
  invokestatic Narrowing/storeAndLoad([BI)I
  iadd
  ireturn
.end method

.method static storeAndLoad([ZI)I
  aload_0
  iconst_0
  dup2
  iload_1
  bastore
  baload
  ireturn
.end method

.method static storeAndLoad([BI)I
  aload_0
  iconst_0
  dup2
  iload_1
  bastore
  baload
  ireturn
.end method

; Arguments are not narrowed.
.method static byteArgument(I)I
  iload_0
  ldc 40503
  imul
  invokestatic Narrowing/widen(B)I
  ireturn
.end method

.method static widen(B)I
  iload_0
  ireturn
.end method

.method <init>()V
  aload_0
  invokespecial java/lang/Object/<init>()V
  return
.end method
