; Three classes in one file, an interface call and an exception handler. The first class is the one that runs.
.class public Shapes

.method public static main([Ljava/lang/String;)V
  .catch java/lang/IllegalArgumentException from Try to Refused using Refused
Try:
  ldc2_w 1.5
  invokestatic Shapes/printSquare(D)V
  ldc2_w -1.0
  invokestatic Shapes/printSquare(D)V
  return
Refused:
  getstatic java/lang/System/out Ljava/io/PrintStream;
  swap
  invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
  return
.end method

.method static printSquare(D)V
  getstatic java/lang/System/out Ljava/io/PrintStream;
  new Square
  dup
  dload_0
  invokespecial Square/<init>(D)V
  invokeinterface Shape/area()D
  invokevirtual java/io/PrintStream/println(D)V
  return
.end method

.interface Shape
.method public abstract area()D
.end method

.class final Square
.implements Shape
.field private final side D

.method <init>(D)V
  aload_0
  invokespecial java/lang/Object/<init>()V
  dload_1
  dconst_0
  dcmpl
  iflt Negative
  aload_0
  dload_1
  putfield Square/side D
  return
Negative:
  new java/lang/IllegalArgumentException
  dup
  ldc "a side cannot be negative"
  invokespecial java/lang/IllegalArgumentException/<init>(Ljava/lang/String;)V
  athrow
.end method

.method public area()D
  aload_0
  getfield Square/side D
  dup2
  dmul
  dreturn
.end method
