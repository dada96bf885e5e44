#include "runtime/options/foreign_options.h"

#include <algorithm>
#include <array>

#include "core/base/flag_table.h"
#include "core/base/split.h"

namespace demi {
namespace {

struct MissingFeature {
  std::string_view prefix;
  std::string_view feature;
};

constexpr auto kMissingFeatures = std::to_array<MissingFeature>({
    {"-javaagent:", "agents"},
    {"-agentlib:", "agents"},
    {"-agentpath:", "agents"},
    {"-Xrun", "agents"},
    {"-XX:+ManagementServer", "agents"},
    {"-XX:StartFlightRecording", "flight recordings"},
    {"-Xshare:dump", "class data archives"},
    {"-XX:AOTMode=create", "class data archives"},
    {"-XX:+DumpSharedSpaces", "class data archives"},
    {"-XX:+PrintSharedArchiveAndExit", "class data archives"},
    {"-XX:+HeapDumpBeforeFullGC", "heap dumps at collections"},
    {"-XX:+HeapDumpAfterFullGC", "heap dumps at collections"},
    {"-XX:AllocateHeapAt=", "a heap in a file"},
    {"-XX:+UseContainerCpuShares", "counting processors by CPU shares"},
    {"-XX:-RegisterFinalizersAtInit", "finalizing objects that were never constructed"},
    {"-XX:+RelaxAccessControlCheck", "relaxed access checks"},
    {"-XX:+AllowParallelDefineClass", "defining a class twice"},
    {"-XX:+RestoreMXCSROnJNICalls", "native methods that change the floating-point mode"},
    {"-XX:SelfDestructTimer=", "ending the process after a time"},
    {"-XX:AbortVMOnException=", "ending the process at an exception"},
    {"-XX:+PrintFlagsInitial", "other lists of flags than PrintFlagsFinal's"},
    {"-XX:+PrintFlagsRanges", "other lists of flags than PrintFlagsFinal's"},
});

constexpr std::string_view kFulfilledOptions =
    "-server -client -Xnoagent -XX:+UnlockExperimentalVMOptions -XX:-UnlockExperimentalVMOptions";

constexpr std::string_view kFixedSettings =
    "+AdjustStackSizeForTLS +AllowUserSignalHandlers CICompilerCount=2 +CompactStrings "
    "+DisableAttachMechanism "
    "+DisablePrimordialThreadGuardPages +DisplayVMOutputToStdout -EnableContended -EnableJVMCI "
    "-ExplicitGCInvokesConcurrent -FlightRecorder G1HeapRegionSize=262144 -HeapDumpAfterFullGC "
    "-HeapDumpBeforeFullGC NativeMemoryTracking=off ObjectAlignmentInBytes=8 -OmitStackTraceInFastThrow "
    "+PerfDisableSharedMem -UseBiasedLocking +UseCompressedClassPointers +UseCompressedOops "
    "-UseJVMCICompiler "
    "-UseLargePages -UseNUMA -UsePerfData -UseShenandoahGC -UseStringDeduplication +UseTLAB -UseZGC";

// HotSpot's ordinary flags in 17, 21 and 25, the diagnostic and experimental ones in common use, and the old
// ones that it still tolerates. Those that start in one of these ways are not listed one by one.
constexpr std::string_view kTuningFlagFamilies =
    "AOT Adaptive AllocatePrefetch BiasedLocking BlockLayout C1 DTrace Eliminate Epsilon ErrorFile G1 "
    "JavaPriority Loop NUMA Opto PartialPeel Perf Prefetch Shared Shenandoah StringDeduplication TLAB "
    "TenuredGeneration Tier0 Tier2 TypeProfile UseAdaptive UseRTM UseXmm YoungGeneration ZAllocation "
    "ZCollection ZUncommit";
constexpr std::string_view kTuningFlags =
    "AVX3Threshold AdjustStackSizeForTLS AggressiveHeap AliasLevel AlignVector "
    "AllocateInstancePrefetchLines AllowParallelDefineClass AllowRedefinitionToAddDeleteMethods "
    "AllowUserSignalHandlers AllowVectorizeOnDemand AlwaysActAsServerClassMachine "
    "AlwaysCompileLoopMethods AlwaysLockClassLoader AlwaysRestoreFPU AlwaysTenure ArchiveClassesAtExit "
    "ArrayCopyLoadStoreMaxElem AssertOnSuspendWaitFailure AsyncLogBufferSize BCEATraceLevel "
    "BaseFootPrintEstimate CICompilerCount CICompilerCountPerCPU CITime CheckJNICalls "
    "ClassUnloadingWithConcurrentMark ClipInlining CodeCacheExpansionSize CompactStrings CompilationMode "
    "CompileCommandFile CompileOnly CompileThreshold CompilerDirectivesFile CompilerThreadPriority "
    "CompilerThreadStackSize CompressedClassSpaceSize ConcGCThreads ConditionalMoveLimit "
    "ContendedPaddingWidth CreateCoredumpOnCrash CreateMinidumpOnCrash CriticalJNINatives "
    "DebugNonSafepoints DisableAttachMechanism DisablePrimordialThreadGuardPages DisplayVMOutput "
    "DisplayVMOutputToStdout DoEscapeAnalysis DoReserveCopyInSuperWord DontCompileHugeMethods "
    "DontYieldALot DumpLoadedClassList DumpPerfMapAtExit DumpReplayDataOnError DumpSharedSpaces "
    "DynamicDumpSharedSpaces EagerXrunInit EnableContended EnableDynamicAgentLoading EnableJVMCI "
    "EnableJVMCIProduct ErrorLogTimeout EscapeAnalysisTimeout EstimateArgEscape ExecutingUnitTests "
    "ExplicitGCInvokesConcurrent ExtendedDTraceProbes ExtensiveErrorReports ExtraSharedClassListFile "
    "FilterSpuriousWakeups FlightRecorder FlightRecorderOptions ForceTimeHighResolution "
    "GCDrainStackTargetSize GCLockerEdenExpansionPercent GCLockerRetryAllocationCount "
    "GCPauseIntervalMillis GCTimeRatio GuaranteedAsyncDeflationInterval GuaranteedSafepointInterval "
    "HeapBaseMinAddress HeapDumpAfterFullGC HeapDumpBeforeFullGC HeapFirstMaximumCompactionCount "
    "HeapMaximumCompactionInterval HeapSearchSteps HeapSizePerGCThread IgnoreEmptyClassPaths "
    "IncreaseFirstTierCompileThresholdAt IncrementalInline InitialCodeCacheSize InitialSurvivorRatio "
    "InitialTenuringThreshold InitiatingHeapOccupancyPercent InlineDataFile InlineSmallCode "
    "InlineSynchronizedMethods InteriorEntryAlignment InterpreterProfilePercentage "
    "JavaMonitorsInStackTrace LargePageHeapSizeThreshold LargePageSizeInBytes LiveNodeCountInliningCutoff "
    "LoadExecStackDllInVMThread LogCompilation LogFile LogVMOutput ManagementServer MarkStackSize "
    "MarkStackSizeMax MarkSweepAlwaysCompactCount MarkSweepDeadRatio MaxBCEAEstimateLevel "
    "MaxBCEAEstimateSize MaxGCMinorPauseMillis MaxHeapFreeRatio MaxJNILocalCapacity MaxJumpTableSize "
    "MaxJumpTableSparseness MaxLabelRootDepth MaxLoopPad MaxMetaspaceExpansion MaxMetaspaceFreeRatio "
    "MaxNodeLimit MaxRecursiveInlineLevel MaxTrivialSize MaxVectorSize MetaspaceReclaimPolicy "
    "MetaspaceSize MethodFlushing MinHeapDeltaBytes MinHeapFreeRatio MinInliningThreshold "
    "MinJumpTableSize MinMetaspaceExpansion MinMetaspaceFreeRatio MinSurvivorRatio MinTLABSize "
    "MonitorUsedDeflationThreshold MultiArrayExpandLimit NativeMemoryTracking "
    "NeverActAsServerClassMachine NeverTenure NewRatio NewSizeThreadIncrease NmethodSweepActivity "
    "NodeLimitFudgeFactor NumberOfLoopInstrToAlign ObjectAlignmentInBytes OldPLABSize OldSize "
    "OmitStackTraceInFastThrow OnError OnStackReplacePercentage OptimizeFill OptimizePtrCompare "
    "OptimizeStringConcat PLABWeight PSChunkLargeArrays ParGCArrayScanChunk ParallelGCBufferWastePct "
    "ParallelOldDeadWoodLimiterMean ParallelOldDeadWoodLimiterStdDev ParallelRefProcBalancingEnabled "
    "ParallelRefProcEnabled PausePadding PerBytecodeRecompilationCutoff PerBytecodeTrapLimit "
    "PerMethodTrapLimit PreTouchParallelChunkSize PreferContainerQuotaForCPUCount "
    "PreferInterpreterNativeStubs PreserveAllAnnotations PreserveFramePointer PretenureSizeThreshold "
    "PrintClassHistogram PrintCodeCacheOnCompilation PrintConcurrentLocks PrintExtendedThreadInfo "
    "PrintFlagsInitial PrintFlagsRanges PrintHeapAtSIGBREAK PrintNMTStatistics PrintSharedArchiveAndExit "
    "PrintSharedDictionary PrintStringTableStatistics PrintTieredEvents ProcessDistributionStride "
    "ProfileInterpreter ProfileMaturityPercentage PromotedPadding QueuedAllocationWarningCount "
    "RTMRetryCount RangeCheckElimination ReassociateInvariants RecordDynamicDumpInfo ReduceBulkZeroing "
    "ReduceFieldZeroing ReduceInitialCardMarks RefDiscoveryPolicy RegisterFinalizersAtInit "
    "RelaxAccessControlCheck ReplayDataFile RequireSharedSpaces ResizePLAB ResizeTLAB "
    "RestoreMXCSROnJNICalls RestrictContended RestrictReservedStack RewriteBytecodes RewriteFrequentPairs "
    "SafepointTimeout SafepointTimeoutDelay ScavengeBeforeFullGC ShowMessageBoxOnError ShrinkHeapInSteps "
    "SoftMaxHeapSize SplitIfBlocks StackRedPages StackReservedPages StackShadowPages StackYellowPages "
    "StartAggressiveSweepingAt StartAttachListener StringTableSize SuperWordLoopUnrollAnalysis "
    "SuperWordReductions SuppressFatalErrorMessage SurvivorPadding SurvivorRatio SuspendRetryCount "
    "SuspendRetryDelay SweeperThreshold SymbolTableSize THPStackMitigation TargetPLABWastePct "
    "TargetSurvivorRatio ThreadPriorityPolicy ThreadPriorityVerbose ThresholdTolerance "
    "Tier3BackedgeNotifyFreqLog Tier3InvokeNotifyFreqLog Tier3LoadFeedback Tier4LoadFeedback "
    "TieredCompileTaskTimeout TieredOldPercentage TieredRateUpdateMaxTime TieredRateUpdateMinTime "
    "TimeLinearScan TraceJVMTI TraceSuspendWaitFailures TrackedInitializationLimit TrapBasedNullChecks "
    "TrapBasedRangeChecks TrimNativeHeapInterval TrustFinalNonStaticFields UnguardOnExecutionViolation "
    "UnlockExperimentalVMOptions UseAES UseAddressNop UseBASE64Intrinsics UseBMI1Instructions "
    "UseBiasedLocking UseBimorphicInlining UseCLMUL UseCMoveUnconditionally UseCodeAging "
    "UseCodeCacheFlushing UseCompressedClassPointers UseCompressedOops UseCondCardMark "
    "UseContainerCpuShares UseCountedLoopSafepoints UseCounterDecay UseCriticalCompilerThreadPriority "
    "UseCriticalJavaThreadPriority UseDivMod UseDynamicNumberOfCompilerThreads "
    "UseDynamicNumberOfGCThreads UseEmptySlotsInSupers UseFPUForSpilling UseFastJNIAccessors UseFastStosb "
    "UseFastUnorderedTimeStamps UseHeavyMonitors UseHugeTLBFS UseInlineCaches UseInterpreter "
    "UseJVMCICompiler UseJumpTables UseLargePages UseLargePagesIndividualAllocation "
    "UseLinuxPosixThreadCPUClocks UseLoopCounter UseLoopInvariantCodeMotion UseLoopPredicate "
    "UseMaximumCompactionOnSystemGC UseNUMA UseNUMAInterleaving UseNewLongLShift UseNotificationThread "
    "UseOnlyInlinedBimorphic UseOprofile UseOptoBiasInlining UsePSAdaptiveSurvivorSizePolicy UsePerfData "
    "UsePopCountInstruction UseProfiledLoopPredicate UseSHA UseSHM UseSSE UseSSE42Intrinsics "
    "UseShenandoahGC UseSignalChaining UseStoreImmI16 UseStringDeduplication UseSubwordForMaxVector "
    "UseSuperWord UseTLAB UseThreadPriorities UseTransparentHugePages UseTypeProfile UseTypeSpeculation "
    "UseUnalignedLoadStores UseVectorCmov UseXMMForArrayCopy UseXMMForObjInit UseZGC VMThreadPriority "
    "VMThreadStackSize ValueMapInitialSize ValueMapMaxLoopSize ValueSearchLimit VerifySharedSpaces "
    "YoungPLABSize ZFragmentationLimit ZMarkStackSpaceLimit ZProactive ZeroTLAB "
    // Since 21 or 25.
    "AlwaysPreTouchStacks AutoCreateSharedArchive FullGCHeapDumpLimit GCCardSizeInBytes LockingMode "
    "LogClassLoadingCauseFor ProfileExceptionHandlers ShowCarrierFrames UseCompactObjectHeaders UseGraalJIT "
    "UseObjectMonitorTable UseSystemMemoryBarrier UserThreadWaitAttemptsAtExit VMContinuations ZGenerational "
    "ZYoungCompactionLimit";

constexpr std::string_view kTuningOptions =
    "-Xcomp -Xcheck:jni -Xdebug -Xprof -debug -noasyncgc -cs -checksource -verbose:jni -verbose:module";
constexpr std::string_view kTuningOptionFamilies =
    "-splash: --illegal-access= -Xmaxf -Xminf -XX:CompileCommand=inline -XX:CompileCommand=log "
    "-XX:CompileCommand=option -XX:CompileCommand=blackhole";

bool startsWithOneOf(std::string_view text, std::string_view prefixes) {
  return std::ranges::any_of(splitAll(prefixes, ' '),
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

}  // namespace

std::string_view missingFeatureFor(std::string_view option) {
  for (const auto& [prefix, feature] : kMissingFeatures) {
    if (option.starts_with(prefix)) return feature;
  }
  return {};
}

std::vector<std::string_view> fixedSettings() { return splitAll(kFixedSettings, ' '); }

bool isFulfilledOption(std::string_view option) {
  return isOneOf(option, kFulfilledOptions) ||
         (skipPrefix(option, "-XX:") && isOneOf(option, kFixedSettings));
}

bool isForeignTuningOption(std::string_view option) {
  if (isOneOf(option, kTuningOptions) || startsWithOneOf(option, kTuningOptionFamilies)) return true;
  if (!skipPrefix(option, "-XX:")) return false;
  const std::string_view name = flagNameIn(option);
  return findFlag(name) == nullptr &&
         (isOneOf(name, kTuningFlags) || startsWithOneOf(name, kTuningFlagFamilies));
}

}  // namespace demi
