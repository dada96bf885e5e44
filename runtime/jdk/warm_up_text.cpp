#include "runtime/jdk/warm_up_text.h"

namespace demi::jdk {

constinit const std::string_view kWarmUpText = R"(
.class final jdk/internal/misc/WarmUp
.implements java/util/function/Consumer
.implements java/util/function/Function
.implements java/util/function/Predicate

.method <init>()V
  aload_0
  invokespecial java/lang/Object/<init>()V
  return
.end method

.method public accept(Ljava/lang/Object;)V
  return
.end method

.method public apply(Ljava/lang/Object;)Ljava/lang/Object;
  aload_1
  invokestatic java/lang/String/valueOf(Ljava/lang/Object;)Ljava/lang/String;
  areturn
.end method

.method public test(Ljava/lang/Object;)Z
  iconst_1
  ireturn
.end method

; Loads each class of the one jar that every JDK has, from a class path that begins with a folder.
.method static loadClasses(Ljava/lang/String;)V
  aload_0
  ldc "/lib/jrt-fs.jar"
  invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
  astore_1
  new jdk/internal/loader/URLClassPath
  dup
  aload_0
  ldc "/lib:"
  invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
  aload_1
  invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
  iconst_0
  invokespecial jdk/internal/loader/URLClassPath/<init>(Ljava/lang/String;Z)V
  astore_2
  new jdk/internal/loader/ClassLoaders$AppClassLoader
  dup
  invokestatic java/lang/ClassLoader/getPlatformClassLoader()Ljava/lang/ClassLoader;
  aload_2
  invokespecial jdk/internal/loader/ClassLoaders$AppClassLoader/<init>(Ljdk/internal/loader/BuiltinClassLoader;Ljdk/internal/loader/URLClassPath;)V
  astore_3
Absent:
  aload_3
  ldc "absent.Class"
  invokevirtual java/lang/ClassLoader/loadClass(Ljava/lang/String;)Ljava/lang/Class;
NotFound:
  pop
  aload_2
  ldc "jrt-fs.jar"
  invokevirtual jdk/internal/loader/URLClassPath/getResource(Ljava/lang/String;)Ljdk/internal/loader/Resource;
  dup
  ifnull NoJar
  dup
  invokevirtual jdk/internal/loader/Resource/getCodeSourceURL()Ljava/net/URL;
  pop
  invokevirtual jdk/internal/loader/Resource/getBytes()[B
  pop
  new java/util/jar/JarFile
  dup
  aload_1
  invokespecial java/util/jar/JarFile/<init>(Ljava/lang/String;)V
  dup
  astore 4
  invokevirtual java/util/jar/JarFile/entries()Ljava/util/Enumeration;
  astore 5
  goto Next
Refused:
  pop
Next:
  aload 5
  invokeinterface java/util/Enumeration/hasMoreElements()Z 1
  ifeq Done
  aload_3
  aload 5
  invokeinterface java/util/Enumeration/nextElement()Ljava/lang/Object; 1
  invokevirtual java/util/zip/ZipEntry/getName()Ljava/lang/String;
  ldc ".class"
  ldc ""
  invokevirtual java/lang/String/replace(Ljava/lang/CharSequence;Ljava/lang/CharSequence;)Ljava/lang/String;
  bipush 47
  bipush 46
  invokevirtual java/lang/String/replace(CC)Ljava/lang/String;
  invokevirtual jdk/internal/loader/BuiltinClassLoader/findClassOnClassPathOrNull(Ljava/lang/String;)Ljava/lang/Class;
  pop
  goto Next
Done:
  aload 4
  invokevirtual java/util/jar/JarFile/close()V
  aload_2
  invokevirtual jdk/internal/loader/URLClassPath/closeLoaders()Ljava/util/List;
NoJar:
  invokestatic jdk/internal/misc/TerminatingThreadLocal/threadTerminated()V
  return
.catch java/lang/ClassNotFoundException from Absent to NotFound using NotFound
.catch java/lang/LinkageError from Next to Done using Refused
.end method

; Numbers and strings in a list and a map, and then in a stream that is printed.
.method static useCollections(Ljava/lang/String;)V
  new java/util/ArrayList
  dup
  invokespecial java/util/ArrayList/<init>()V
  astore_1
  new java/util/HashMap
  dup
  invokespecial java/util/HashMap/<init>()V
  astore_2
  bipush 40
  istore_3
Next:
  new java/lang/StringBuilder
  dup
  aload_0
  invokespecial java/lang/StringBuilder/<init>(Ljava/lang/String;)V
  bipush 32
  invokevirtual java/lang/StringBuilder/append(C)Ljava/lang/StringBuilder;
  iload_3
  invokevirtual java/lang/StringBuilder/append(I)Ljava/lang/StringBuilder;
  invokevirtual java/lang/StringBuilder/toString()Ljava/lang/String;
  astore 4
  aload_1
  aload 4
  invokevirtual java/util/ArrayList/add(Ljava/lang/Object;)Z
  aload_2
  aload 4
  iload_3
  invokestatic java/lang/Integer/valueOf(I)Ljava/lang/Integer;
  invokevirtual java/util/HashMap/put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;
  aload_2
  aload 4
  invokevirtual java/util/HashMap/get(Ljava/lang/Object;)Ljava/lang/Object;
  pop
  pop2
  getstatic java/lang/System/out Ljava/io/PrintStream;
  aload 4
  invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
  iinc 3 -1
  iload_3
  ifgt Next

  new jdk/internal/misc/WarmUp
  dup
  invokespecial jdk/internal/misc/WarmUp/<init>()V
  astore_3
  aload_1
  invokestatic interface java/util/List/copyOf(Ljava/util/Collection;)Ljava/util/List;
  invokeinterface java/util/List/stream()Ljava/util/stream/Stream; 1
  aload_3
  invokeinterface java/util/stream/Stream/filter(Ljava/util/function/Predicate;)Ljava/util/stream/Stream; 2
  aload_3
  invokeinterface java/util/stream/Stream/map(Ljava/util/function/Function;)Ljava/util/stream/Stream; 2
  invokestatic java/util/stream/Collectors/toList()Ljava/util/stream/Collector;
  invokeinterface java/util/stream/Stream/collect(Ljava/util/stream/Collector;)Ljava/lang/Object; 2
  invokeinterface java/util/List/stream()Ljava/util/stream/Stream; 1
  aload_3
  invokeinterface java/util/stream/Stream/forEach(Ljava/util/function/Consumer;)V 2
  getstatic java/lang/System/out Ljava/io/PrintStream;
  aload_2
  invokevirtual java/io/PrintStream/println(Ljava/lang/Object;)V
  aload_0
  aload_0
  aload_0
  invokestatic interface java/util/List/of(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/util/List;
  invokevirtual java/lang/Object/getClass()Ljava/lang/Class;
  invokevirtual java/lang/Class/getSimpleName()Ljava/lang/String;
  return
.end method
)";

}  // namespace demi::jdk
