; Each kind of error in resolution, again and again, so that compiled code meets it too. Prints the class of the
; first error that each case throws, and of the last.
.class public Linkage

.method public static main([Ljava/lang/String;)V
  iconst_0
  istore_0
Case:
  iload_0
  invokestatic Linkage/attempt(I)Ljava/lang/String;
  astore_1
  aload_1
  ifnull Done
  bipush 40
  istore_2
Again:
  iload_0
  invokestatic Linkage/attempt(I)Ljava/lang/String;
  astore_3
  iinc 2 -1
  iload_2
  ifgt Again
  getstatic java/lang/System/out Ljava/io/PrintStream;
  aload_1
  ldc ", then "
  invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
  aload_3
  invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
  invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
  iinc 0 1
  goto Case
Done:
  return
.end method

; Null after the last case.
.method static attempt(I)Ljava/lang/String;
  .catch java/lang/LinkageError from Try to Linked using Failed
Try:
  iload_0
  tableswitch 0
  MissingClass
  MissingArrayElement
  MissingField
  FieldOfOtherType
  MissingMethod
  MissingConstructor
  StaticFieldAsInstance
  InstanceFieldAsStatic
  StaticMethodAsVirtual
  VirtualMethodAsStatic
  ClassAsInterface
  InterfaceAsClass
  InterfaceNotImplemented
  PrivateField
  PrivateMethod
  ClassOfOtherPackage
  UnexportedClass
  FinalField
  AbstractClass
  InterfaceInstance
  AbstractMethod
  UnimplementedInterfaceMethod
  ImplementationNotPublic
  MissingNative
  FailingInitializer
  Unverifiable
  default : Done
MissingClass:
  new Missing
  pop
  goto Linked
MissingArrayElement:
  iconst_1
  anewarray Missing
  pop
  goto Linked
MissingField:
  getstatic Target/absent I
  pop
  goto Linked
FieldOfOtherType:
  getstatic Target/shared J
  pop2
  goto Linked
MissingMethod:
  iconst_0
  invokestatic Target/absent(I)V
  goto Linked
MissingConstructor:
  new Target
  iconst_0
  invokespecial Target/<init>(I)V
  goto Linked
StaticFieldAsInstance:
  new Target
  dup
  invokespecial Target/<init>()V
  getfield Target/shared I
  pop
  goto Linked
InstanceFieldAsStatic:
  getstatic Target/own I
  pop
  goto Linked
StaticMethodAsVirtual:
  new Target
  dup
  invokespecial Target/<init>()V
  invokevirtual Target/shared()V
  goto Linked
VirtualMethodAsStatic:
  invokestatic Target/own()V
  goto Linked
ClassAsInterface:
  new Target
  dup
  invokespecial Target/<init>()V
  invokeinterface Target/own()V
  goto Linked
InterfaceAsClass:
  new Both
  dup
  invokespecial Both/<init>()V
  invokevirtual Left/act()V
  goto Linked
InterfaceNotImplemented:
  new Target
  dup
  invokespecial Target/<init>()V
  invokeinterface Left/act()V
  goto Linked
PrivateField:
  getstatic Target/secret I
  pop
  goto Linked
PrivateMethod:
  invokestatic Target/secret()V
  goto Linked
ClassOfOtherPackage:
  ldc other/Hidden
  pop
  goto Linked
UnexportedClass:
  ldc jdk/internal/misc/Unsafe
  pop
  goto Linked
FinalField:
  iconst_0
  putstatic Target/fixed I
  goto Linked
AbstractClass:
  new Partial
  pop
  goto Linked
InterfaceInstance:
  new Left
  pop
  goto Linked
AbstractMethod:
  new Incomplete
  dup
  invokespecial Incomplete/<init>()V
  invokevirtual Partial/act()V
  goto Linked
UnimplementedInterfaceMethod:
  new Incomplete
  dup
  invokespecial Incomplete/<init>()V
  invokeinterface java/lang/Runnable/run()V
  goto Linked
ImplementationNotPublic:
  new Shy
  dup
  invokespecial Shy/<init>()V
  invokeinterface Left/act()V
  goto Linked
MissingNative:
  invokestatic Target/foreign()V
  goto Linked
FailingInitializer:
  getstatic Failing/value I
  pop
  goto Linked
Unverifiable:
  invokestatic Unverifiable/run()V
  goto Linked
Linked:
  ldc "no error"
  areturn
Failed:
  invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
  invokevirtual java/lang/Class/getName()Ljava/lang/String;
  areturn
Done:
  aconst_null
  areturn
.end method

.class Target
.field static shared I
.field own I
.field private static secret I
.field static final fixed I
.method public <init>()V
  aload_0
  invokespecial java/lang/Object/<init>()V
  return
.end method
.method static shared()V
  return
.end method
.method final own()V
  return
.end method
.method private static secret()V
  return
.end method
.method static native foreign()V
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

.class Shy
.implements Left
.method public <init>()V
  aload_0
  invokespecial java/lang/Object/<init>()V
  return
.end method
.method act()V
  return
.end method

.class abstract Partial
.implements java/lang/Runnable
.method public <init>()V
  aload_0
  invokespecial java/lang/Object/<init>()V
  return
.end method
.method abstract act()V
.end method

.class Incomplete
.super Partial
.method public <init>()V
  aload_0
  invokespecial Partial/<init>()V
  return
.end method

.class other/Hidden

.class Failing
.field static value I
.method static <clinit>()V
  aconst_null
  athrow
.end method

.class Unverifiable
.method static run()V
  pop
  return
.end method
