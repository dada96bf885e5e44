; Each directive and each form of operand, once.
.bytecode 52.0
.source Everything.java
.class public final a.b.Everything
.super java/lang/Exception
.implements java/lang/Runnable
.signature "Ljava/lang/Exception;Ljava/lang/Runnable;"
.debug "SMAP"
.deprecated
.enclosing method a/b/Outer/make(I)V
.inner class public static Nested inner a/b/Everything$Nested outer a/b/Everything
.inner interface inner a/b/Everything$1
.annotation visible a/b/Marked
  count I = 3
  names [s = "x" "y"
  none [J =
  unit e java/util/concurrent/TimeUnit = DAYS
  type c = [I
  one @ La/b/Inner; = .annotation
    flag Z = 1
  .end annotation
  many [@ a/b/Inner = .annotation
  .end annotation
  .annotation
    flag Z = 0
  .end annotation
  ratio D = 0.5
.end annotation

.field public static final answer I = 0xffffffd6
.field static final big J = -9223372036854775808
.field static final half F = .5
.field static final text Ljava/lang/String; = "tab\t\"é😀\u00e9\0; no comment"  ; a comment
.field private 'static' Ljava/util/List; signature "Ljava/util/List<*>;"
  .deprecated
  .annotation invisible a/b/Marked
  .end annotation
.end field

.method public run()V
  .limit stack 7
  .limit locals 400
  .throws java/io/IOException
  .var 0 is this La/b/Everything; from Start to End
  .var 1 is list Ljava/util/List; signature "Ljava/util/List<*>;"
  .catch all from Start to Pick using End
  .line 10
Start: ldc 1e3
  ldc java/lang/String
  ldc_w -1
  ldc2_w -Infinity
  ldc2_w 5L
  pop2
  pop2
  int2byte
  istore 300
  iinc_w 300 1
  wide
  iload 300
  newarray boolean
  invokestatic interface java/util/List/of(Ljava/lang/Object;)Ljava/util/List;
  invokeinterface java.util.List.size()I 1
  dup
  multianewarray [[[I 2
  arraylength
  .line 11
Pick:
  lookupswitch
    7: Made
    -7 : Made
    default:Made
Made:
  .stack
    locals Object a/b/Everything
    stack Float Object java/lang/Class
  .end stack
  new java/lang/Error
  dup
  iconst_0
  tableswitch 0 0
    Construct
    default : Construct
Construct:
  invokenonvirtual java/lang/Error/<init>()V
End:
  athrow
  .stack use locals
    offset End
    stack Object java/lang/Throwable
  .end stack
  .stack use 0 locals
    offset Construct
    locals Object a/b/Everything
    stack Float
    stack Object java/lang/Class
    stack Uninitialized Made
    stack Uninitialized Made
  .end stack
.end method

.method native annotated(IJ)I
  .annotation visibleparam 2 a/b/Marked
  .end annotation
  .annotation default
    I = 4
  .end annotation
.end method
