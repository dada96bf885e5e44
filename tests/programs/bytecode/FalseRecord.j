; A class that extends Record without being one. Reflection may write its final field, so compiled code must
; not take that for a constant.
.class public FalseRecord
.super java/lang/Record
.field static final one LFalseRecord;
.field public final value I

.method <init>()V
  .limit stack 1
  .limit locals 1
  aload_0
  invokespecial java/lang/Record/<init>()V
  return
.end method

.method static <clinit>()V
  .limit stack 2
  .limit locals 0
  new FalseRecord
  dup
  invokespecial FalseRecord/<init>()V
  putstatic FalseRecord/one LFalseRecord;
  return
.end method

.method static read()I
  .limit stack 1
  .limit locals 0
  getstatic FalseRecord/one LFalseRecord;
  getfield FalseRecord/value I
  ireturn
.end method

.method public static main([Ljava/lang/String;)V
  .limit stack 4
  .limit locals 2
  ldc 200000
  istore_1
Warm:
  invokestatic FalseRecord/read()I
  pop
  iinc 1 -1
  iload_1
  ifgt Warm

  ldc "FalseRecord"
  invokestatic java/lang/Class/forName(Ljava/lang/String;)Ljava/lang/Class;
  ldc "value"
  invokevirtual java/lang/Class/getField(Ljava/lang/String;)Ljava/lang/reflect/Field;
  dup
  iconst_1
  invokevirtual java/lang/reflect/Field/setAccessible(Z)V
  getstatic FalseRecord/one LFalseRecord;
  bipush 7
  invokevirtual java/lang/reflect/Field/setInt(Ljava/lang/Object;I)V

  getstatic java/lang/System/out Ljava/io/PrintStream;
  invokestatic FalseRecord/read()I
  invokevirtual java/io/PrintStream/println(I)V
  return
.end method
