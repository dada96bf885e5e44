; A class inherits two default methods that neither overrides. The error is the specification's, where some updates of
; HotSpot throw AbstractMethodError. It is met often enough for compiled code to meet it too.
; output: java.lang.IncompatibleClassChangeError
.class public ConflictingDefaults

.method static attempt()Ljava/lang/Class;
Call:
  new Both
  dup
  invokespecial Both/<init>()V
  invokeinterface Left/act()V
  aconst_null
  areturn
Failed:
  invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
  areturn
.catch java/lang/Throwable from Call to Failed using Failed
.end method

.method public static main([Ljava/lang/String;)V
  sipush 500
  istore_0
Again:
  invokestatic ConflictingDefaults/attempt()Ljava/lang/Class;
  invokestatic ConflictingDefaults/attempt()Ljava/lang/Class;
  if_acmpne Changed
  iinc 0 -1
  iload_0
  ifgt Again
  getstatic java/lang/System/out Ljava/io/PrintStream;
  invokestatic ConflictingDefaults/attempt()Ljava/lang/Class;
  invokevirtual java/lang/Class/getName()Ljava/lang/String;
  invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
Changed:
  return
.end method

.bytecode 52.0
.interface Left
.method public act()V
  return
.end method

.bytecode 52.0
.interface Right
.method public act()V
  return
.end method

.class Both
.implements Left
.implements Right
.method public <init>()V
  aload_0
  invokespecial java/lang/Object/<init>()V
  return
.end method
