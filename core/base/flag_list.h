#pragma once

// Every -XX flag. A size of 0 means "chosen by the VM".
//   FLAG(type, name, default, minimum, maximum, kind, help)
// clang-format off
#define DEMI_FLAGS(FLAG) \
  FLAG(Text,   JavaHome, "", 0, 0, Product, "The JDK whose class library runs") \
  FLAG(Bool,   UnlockDiagnosticVMOptions, false, 0, 1, Diagnostic, "Allow the diagnostic flags that follow it") \
  FLAG(Bool,   IgnoreUnrecognizedVMOptions, false, 0, 1, Product, "Skip unknown options instead of refusing them") \
  FLAG(Bool,   PrintFlagsFinal, false, 0, 1, Product, "Print every flag with its final value") \
  FLAG(Bool,   PrintCommandLineFlags, false, 0, 1, Product, "Print the flags that were given, and the size of the heap, on one line") \
  FLAG(Bool,   PrintVMOptions, false, 0, 1, Product, "Print each -XX option that was given") \
  FLAG(Bool,   PrintWarnings, true, 0, 1, Product, "Print warnings about options") \
  FLAG(Bool,   DisplayVMOutputToStderr, false, 0, 1, Product, "Send what flags print to standard error; -Xlog keeps its own outputs") \
  FLAG(Int,    ActiveProcessorCount, -1, INT32_MIN, INT32_MAX, Product, "Processors that Java and the collector count on; below 1, those that the process may use") \
  FLAG(Bool,   UseContainerSupport, true, 0, 1, Product, "Keep within the cgroup's limits on memory and processors") \
  FLAG(Bool,   MaxFDLimit, true, 0, 1, Product, "In the launcher, raise the soft limit on file descriptors to the hard one") \
  FLAG(Int,    AutoBoxCacheMax, 128, 0, INT32_MAX, Product, "If given, the largest value for which Integer.valueOf keeps one object") \
  FLAG(Int,    hashCode, 5, 0, INT32_MAX, Product, "Identity hash codes are all 1 if this is 2, count up if it is 3, and are otherwise random") \
  FLAG(Bool,   ReduceSignalUsage, false, 0, 1, Product, "Run no shutdown hooks on Ctrl-C and SIGTERM (-Xrs)") \
  FLAG(Bool,   Verbose, false, 0, 1, Diagnostic, "Add the sections of each level to PrintCodeCache") \
  FLAG(Int,    ThreadStackSize, 1024, 0, 1048576, Product, "Stack size of a Java thread in KB (-Xss)") \
  FLAG(Int,    MaxJavaStackTraceDepth, 1024, 0, 1073741823, Product, "Most frames in a stack trace; 0 is all") \
  FLAG(Bool,   StackTraceInThrowable, true, 0, 1, Product, "Record a stack trace in each exception") \
  FLAG(Bool,   ShowHiddenFrames, false, 0, 1, Diagnostic, "Keep the frames of lambdas' classes and method handles in stack traces") \
  FLAG(Bool,   ShowCodeDetailsInExceptionMessages, true, 0, 1, Product, "Say what was null in a NullPointerException") \
  FLAG(Bool,   BytecodeVerificationRemote, true, 0, 1, Diagnostic, "Verify classes that are not the JDK's own") \
  FLAG(Bool,   BytecodeVerificationLocal, false, 0, 1, Diagnostic, "Verify the JDK's own classes too") \
  FLAG(Size,   MaxDirectMemorySize, 0, 0, kNoFlagLimit, Product, "Most memory in direct buffers") \
  FLAG(Bool,   LimitNativeMemory, false, 0, 1, Product, "Count all that Java code holds outside the heap, such as zlib's state, against MaxDirectMemorySize plus 4 MB") \
  FLAG(Int,    MaxJavaDescriptors, INT32_MAX, 0, kNoFlagLimit, Product, "Most file descriptors that the VM holds for Java code") \
  FLAG(Size,   MaxMetaspaceSize, 0, 0, kNoFlagLimit, Product, "Most memory in class metadata and the table of interned strings; 0 is no limit") \
  FLAG(Int,    MaxJavaThreads, INT32_MAX, 0, kNoFlagLimit, Product, "Most live threads that Java code has started") \
  FLAG(Bool,   UseSharedSpaces, true, 0, 1, Product, "Start from the boot snapshot (-Xshare:off turns this off)") \
  FLAG(Text,   Snapshot, "", 0, 0, Product, "Start from the snapshot in this file") \
  FLAG(Text,   SaveSnapshot, "", 0, 0, Product, "Save a snapshot to this file when main has returned or System.exit is called") \
  FLAG(Bool,   RelocateSnapshot, false, 0, 1, Diagnostic, "Stress: never map a snapshot at the address that it was saved for") \
  \
  FLAG(Size,   MaxHeapSize, 0, 0, 32 * kGB, Product, "Largest size of the heap (-Xmx)") \
  FLAG(Size,   InitialHeapSize, 0, 0, 32 * kGB, Product, "First size of the heap (-Xms)") \
  FLAG(Size,   MinHeapSize, 0, 0, kNoFlagLimit, Product, "Size below which the heap does not shrink, if that is above InitialHeapSize") \
  FLAG(Size,   MaxRAM, 0, 0, kNoFlagLimit, Product, "The memory that the percentages are of; 0 is the machine's or the cgroup's") \
  FLAG(Double, MaxRAMPercentage, 25.0, 0, 100, Product, "Largest size of the heap, without -Xmx") \
  FLAG(Double, MinRAMPercentage, 50.0, 0, 100, Product, "The same where this comes to less than 125 MB") \
  FLAG(Double, InitialRAMPercentage, 0.0, 0, 100, Product, "First size of the heap, without -Xms") \
  FLAG(Int,    MaxRAMFraction, 4, 1, kNoFlagLimit, Product, "If given, MaxRAMPercentage defaults to 100 over this") \
  FLAG(Int,    MinRAMFraction, 2, 1, kNoFlagLimit, Product, "If given, MinRAMPercentage defaults to 100 over this") \
  FLAG(Int,    InitialRAMFraction, 64, 1, kNoFlagLimit, Product, "If given, InitialRAMPercentage defaults to 100 over this") \
  FLAG(Size,   ErgoHeapSizeLimit, 0, 0, kNoFlagLimit, Product, "Most that the largest size of the heap comes to, without -Xmx; 0 is no limit") \
  FLAG(Bool,   AlwaysPreTouch, false, 0, 1, Product, "Have the system supply the pages of the heap's first size at once") \
  FLAG(Size,   NewSize, 0, 0, 32 * kGB, Product, "Smallest size of the young generation (-Xmn)") \
  FLAG(Size,   MaxNewSize, 0, 0, 32 * kGB, Product, "Largest size of the young generation (-Xmn)") \
  FLAG(Int,    MaxTenuringThreshold, 15, 0, 16, Product, "Highest age at which an object is promoted; 16 is the same as 15") \
  FLAG(Int,    MinTenuringThreshold, 1, 0, 15, Product, "Lowest age at which an object is promoted") \
  FLAG(Int,    MaxGCPauseMillis, 200, 1, kNoFlagLimit, Product, "Pause goal that sizes the young generation") \
  FLAG(Int,    ParallelGCThreads, 0, 0, 256, Product, "Most threads that copy in one pause; 0 is chosen from the CPUs") \
  FLAG(Bool,   UseConcurrentGC, false, 0, 1, Product, "Mark the old generation while Java runs, and empty it a few regions at a time") \
  FLAG(Bool,   UseG1GC, false, 0, 1, Product, "The same as UseConcurrentGC") \
  FLAG(Bool,   UseParallelGC, false, 0, 1, Product, "The default collector") \
  FLAG(Bool,   UseSerialGC, false, 0, 1, Product, "The default collector, with one thread unless ParallelGCThreads says more") \
  FLAG(Bool,   UseEpsilonGC, false, 0, 1, Product, "Never collect; ExitOnOutOfMemoryError then defaults to on") \
  FLAG(Int,    SoftRefLRUPolicyMSPerMB, 1000, 0, kNoFlagLimit, Product, "Milliseconds for which an unused soft reference is kept, for each free MB of the heap") \
  FLAG(Bool,   PrintGC, false, 0, 1, Product, "The same as -Xlog:gc") \
  FLAG(Bool,   PrintGCDetails, false, 0, 1, Product, "The same as -Xlog:gc*, to the file of -Xloggc if there is one") \
  FLAG(Bool,   DisableExplicitGC, false, 0, 1, Product, "Make System.gc() do nothing") \
  FLAG(Bool,   ClassUnloading, true, 0, 1, Product, "Unload unreachable loaders and hidden classes") \
  FLAG(Bool,   VerifyBeforeGC, false, 0, 1, Diagnostic, "Check the heap before each collection") \
  FLAG(Bool,   VerifyAfterGC, false, 0, 1, Diagnostic, "Check the heap and the census after each collection") \
  FLAG(Int,    CollectEvery, 0, 0, kNoFlagLimit, Diagnostic, "Stress: collect at every Nth allocation") \
  \
  FLAG(Bool,   UseGCOverheadLimit, true, 0, 1, Product, "Throw OutOfMemoryError after five full collections in a row that pass both of the next limits") \
  FLAG(Int,    GCTimeLimit, 80, 0, 100, Product, "Percentage of the time that full collections may take") \
  FLAG(Int,    GCHeapFreeLimit, 2, 0, 100, Product, "Percentage of the heap that a full collection should leave free") \
  FLAG(Bool,   HeapDumpOnOutOfMemoryError, false, 0, 1, Product, "Write the heap to an HPROF file") \
  FLAG(Text,   HeapDumpPath, "", 0, 0, Product, "That file, or the folder for java_pidPID.hprof") \
  FLAG(Int,    HeapDumpGzipLevel, 0, 0, 9, Product, "Compress that file; 0 does not") \
  FLAG(Lines,  OnOutOfMemoryError, "", 0, 0, Product, "Shell commands to run, in which %p is the process id; may be repeated") \
  FLAG(Bool,   CrashOnOutOfMemoryError, false, 0, 1, Product, "End the VM with status 134; the launcher aborts") \
  FLAG(Bool,   ExitOnOutOfMemoryError, false, 0, 1, Product, "End the VM with status 3") \
  \
  FLAG(Bool,   UseCompiler, true, 0, 1, Product, "Compile hot methods (-Xint turns this off)") \
  FLAG(Bool,   TieredCompilation, true, 0, 1, Product, "Use the levels below 4 while a method warms up") \
  FLAG(Int,    TieredStopAtLevel, 4, 0, 4, Product, "Highest level to compile at") \
  FLAG(Bool,   BackgroundCompilation, true, 0, 1, Product, "Keep running while a method compiles (-Xbatch turns this off)") \
  FLAG(Bool,   UseOnStackReplacement, true, 0, 1, Product, "Enter compiled code from a running loop") \
  FLAG(Double, CompileThresholdScaling, 1.0, 0, kNoFlagLimit, Product, "Multiply every compilation threshold") \
  FLAG(Int,    Tier3InvocationThreshold, 200, 0, INT32_MAX, Product, "Calls before level 3") \
  FLAG(Int,    Tier3MinInvocationThreshold, 100, 0, INT32_MAX, Product, "Calls before Tier3CompileThreshold applies") \
  FLAG(Int,    Tier3CompileThreshold, 2000, 0, INT32_MAX, Product, "Calls plus loop iterations before level 3") \
  FLAG(Int,    Tier3BackEdgeThreshold, 5000, 0, INT32_MAX, Product, "Loop iterations before on-stack replacement at level 3") \
  FLAG(Int,    Tier3DelayOn, 5, 0, INT32_MAX, Product, "Length of level 4's queue at which level 2 replaces level 3") \
  FLAG(Int,    Tier3DelayOff, 2, 0, INT32_MAX, Product, "Length of level 4's queue at which level 3 returns") \
  FLAG(Int,    Tier4InvocationThreshold, 5000, 0, INT32_MAX, Product, "Calls before level 4") \
  FLAG(Int,    Tier4MinInvocationThreshold, 600, 0, INT32_MAX, Product, "Calls before Tier4CompileThreshold applies") \
  FLAG(Int,    Tier4CompileThreshold, 15000, 0, INT32_MAX, Product, "Calls plus loop iterations before level 4") \
  FLAG(Int,    Tier4BackEdgeThreshold, 40000, 0, INT32_MAX, Product, "Loop iterations before on-stack replacement at level 4") \
  FLAG(Int,    PerMethodRecompilationCutoff, 40, 0, INT32_MAX, Product, "Deoptimizations of a method before it stops speculating") \
  FLAG(Bool,   Inline, true, 0, 1, Product, "Inline calls") \
  FLAG(Int,    MaxInlineSize, 35, 0, INT32_MAX, Product, "Most bytes of bytecode inlined at a cold call") \
  FLAG(Int,    FreqInlineSize, 325, 0, INT32_MAX, Product, "Most bytes of bytecode inlined at a hot call") \
  FLAG(Int,    MaxInlineLevel, 15, 0, 100, Product, "Deepest nesting of inlined calls") \
  FLAG(Int,    UseAVX, 2, 0, 3, Product, "On x86-64, the highest version of AVX to use; vectors need 2, and 3 is the same") \
  FLAG(Bool,   UseBMI2Instructions, true, 0, 1, Product, "On x86-64, use BMI2's shifts if the CPU has them") \
  FLAG(Bool,   UseCountLeadingZerosInstruction, true, 0, 1, Product, "On x86-64, use lzcnt if the CPU has it") \
  FLAG(Bool,   UseCountTrailingZerosInstruction, true, 0, 1, Product, "On x86-64, use tzcnt if the CPU has it") \
  FLAG(Bool,   UseFMA, true, 0, 1, Product, "On x86-64, use fused multiply-add if the CPU has it") \
  FLAG(Bool,   UseLSE, true, 0, 1, Product, "On AArch64, use the atomic instructions of ARMv8.1 if the CPU has them") \
  FLAG(Lines,  CompileCommand, "", 0, 0, Product, "exclude, compileonly, dontinline or print, and a method pattern; may be repeated") \
  FLAG(Bool,   PrintCompilation, false, 0, 1, Product, "Print each compilation, bailout and invalidation") \
  FLAG(Bool,   PrintInlining, false, 0, 1, Diagnostic, "Print which calls were inlined, and why the others were not") \
  FLAG(Text,   PrintIR, "", 0, 0, Diagnostic, "Print the IR of methods whose Class::name contains this text") \
  FLAG(Text,   DisablePasses, "", 0, 0, Diagnostic, "Optional compiler passes to leave out, separated by commas") \
  FLAG(Bool,   VerifyIR, kAssertions, 0, 1, Diagnostic, "Check the IR after each pass") \
  FLAG(Int,    DeoptimizeEvery, 0, 0, kNoFlagLimit, Diagnostic, "Stress: deoptimize the stack at every Nth call into the runtime") \
  \
  FLAG(Bool,   SegmentedCodeCache, true, 0, 1, Product, "Keep three code heaps") \
  FLAG(Size,   ReservedCodeCacheSize, 240 * kMB, 256 * kKB, 2 * kGB, Product, "Size of the code cache") \
  FLAG(Size,   NonNMethodCodeHeapSize, 0, 0, 2 * kGB, Product, "Size of the code heap for stubs") \
  FLAG(Size,   ProfiledCodeHeapSize, 0, 0, 2 * kGB, Product, "Size of the code heap for levels 2 and 3") \
  FLAG(Size,   NonProfiledCodeHeapSize, 0, 0, 2 * kGB, Product, "Size of the code heap for levels 0, 1 and 4") \
  FLAG(Bool,   PrintCodeCache, false, 0, 1, Product, "Print the code cache at exit") \
  FLAG(Text,   CodeCacheReport, "", 0, 0, Product, "At exit, write the code cache and its history to this .json or .html file") \
  FLAG(Text,   PerfJitDump, "", 0, 0, Diagnostic, "Describe compiled code to Linux perf, in a jitdump file in this folder") \
  FLAG(Bool,   PrintAssembly, false, 0, 1, Diagnostic, "Print each nmethod's annotated instructions; needs Capstone") \
  FLAG(Bool,   PrintNMethods, false, 0, 1, Diagnostic, "Print each nmethod's sections and debug info when it is installed") \
  FLAG(Bool,   VerifyCodeCache, false, 0, 1, Diagnostic, "Check the code heaps whenever code is reclaimed or moved") \
  FLAG(Bool,   StressCodeCache, false, 0, 1, Diagnostic, "Stress: evict and move code after every compilation") \
  FLAG(Bool,   UseZeroRuns, true, 0, 1, Diagnostic, "Store runs of zeros in debug info as two bytes")
// clang-format on
