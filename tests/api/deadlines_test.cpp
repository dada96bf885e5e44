// Code that would run for hours without passing a method's entry or an ordinary loop's back edge. Nothing
// here is timed: a case that missed its deadline would not end.
#include <chrono>

#include "tests/api/support.h"

namespace demi::test {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) {
    for (const char letter : text) all += letter == '#' ? std::to_string(i) : std::string(1, letter);
  }
  return all;
}

// `work` runs in each frame of a recursion as that returns. It has a size in local 1, and two arrays of at
// least that many bytes in locals 2 and 3.
std::string onTheWayBack(const std::string& work) {
  return R"(.class public Greedy
    .field static sink Ljava/lang/Object;
    .field static real D = 1e300
    .field static number I
    .method static run(I)V
      iload_0
      iconst_2
      idiv
      iload_0
      sipush 256
      imul
      dup
      newarray byte
      dup2
      pop
      newarray byte
      invokestatic Greedy/descend(II[B[B)V
      return
    .end method
    .method static descend(II[B[B)V
      iload_0
      ifeq Work
      iload_0
      iconst_1
      isub
      iload_1
      aload_2
      aload_3
      invokestatic Greedy/descend(II[B[B)V
    Work:
    )" + work +
         "return\n.end method\n";
}

// `turn` jumps to Again in some way.
std::string loopBy(const std::string& turn) {
  return R"(.class public Greedy
    .method static run(I)V
      iload_0
      istore_1
    Again:
      iload_0
      sipush 1000
      if_icmpgt Turn
      iinc 1 -1
      iload_1
      ifge Turn
      return
    Turn:
    )" + turn +
         "\n.end method\n";
}

// Greedy.run(size) is brief for a small size, with which it is warmed up.
void checkDeadlineHolds(const std::string& text) {
  for (const char* level : {"-Xint", "-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=4"}) {
    CAPTURE(level);
    const Vm vm(Config().option(level).option("-Xbatch").option("-XX:CompileThresholdScaling=0.01"));
    const auto run = vm.assemble("Greedy.j", text).method<void(int)>("run");
    for (int i = 0; i < 60; ++i) run(i % 2 == 0 ? 2 : 4);
    CHECK(errorOf([&] { run.within(std::chrono::milliseconds(100))(30'000); }).kind() == DEMI_ERROR_DEADLINE);
  }
}

}  // namespace

TEST_CASE("a deadline ends a recursion that works on its way back") {
  SUBCASE("copying arrays") {
    checkDeadlineHolds(onTheWayBack(
        repeated("aload_2\n iconst_0\n aload_3\n iconst_0\n iload_1\n"
                 "invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V\n",
                 200)));
  }
  SUBCASE("comparing them") {
    checkDeadlineHolds(onTheWayBack(
        repeated("aload_2\n aload_3\n invokestatic java/util/Arrays/equals([B[B)Z\n pop\n", 100)));
  }
  SUBCASE("allocating them") {
    checkDeadlineHolds(
        onTheWayBack(repeated("iload_1\n newarray byte\n putstatic Greedy/sink Ljava/lang/Object;\n", 200)));
  }
  SUBCASE("in loops that are each too short to poll") {
    checkDeadlineHolds(onTheWayBack(repeated(R"(
        iload_1
        bipush 6
        ishr
        istore 4
      Loop#:
        iload 4
        ifle Done#
        getstatic Greedy/number I
        iload 4
        iadd
        dup
        imul
        putstatic Greedy/number I
        iinc 4 -1
        goto Loop#
      Done#:
      )",
                                             200)));
  }
  SUBCASE("in arithmetic") {
    checkDeadlineHolds(onTheWayBack("getstatic Greedy/real D\n dstore 4\n dconst_1\n" +
                                    repeated("dconst_1\n dadd\n dload 4\n dup2_x2\n pop2\n drem\n", 2000) +
                                    "d2i\n putstatic Greedy/number I\n"));
  }
}

TEST_CASE("a deadline ends a loop that has no ordinary back edge") {
  SUBCASE("of a switch") {
    checkDeadlineHolds(loopBy("iload_0\n lookupswitch\n 1 : Again\n default : Again"));
  }
  SUBCASE("of a handler") {
    checkDeadlineHolds(R"(.class public Greedy
      .method static run(I)V
        .catch all from Again to Done using Again
        new java/lang/Error
        dup
        invokespecial java/lang/Error/<init>()V
      Again:
        iload_0
        sipush 1000
        if_icmple Done
        athrow
      Done:
        return
      .end method)");
  }
  SUBCASE("of a subroutine") {
    checkDeadlineHolds(loopBy("jsr Out\n return\n Out:\n astore_2\n goto Again"));
  }
}

TEST_CASE("a deadline ends a search that nearly matches everywhere") {
  checkDeadlineHolds(R"(.class public Greedy
    .method static run(I)V
      ldc "a"
      iload_0
      bipush 100
      imul
      invokevirtual java/lang/String/repeat(I)Ljava/lang/String;
      astore_1
      aload_1
      iconst_4
      invokevirtual java/lang/String/repeat(I)Ljava/lang/String;
      aload_1
      ldc "ba"
      invokevirtual java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;
      invokevirtual java/lang/String/indexOf(Ljava/lang/String;)I
      return
    .end method)");
}

}  // namespace demi::test
