#include "runtime/options/foreign_options.h"

#include <algorithm>
#include <array>

#include "core/base/flag_table.h"
#include "core/base/split.h"

namespace demi {
namespace {

constexpr std::string_view kForeignFlags =
    // Collectors and the heap
    "UseZGC UseShenandoahGC UseEpsilonGC ConcGCThreads "
    "NewRatio SurvivorRatio TargetSurvivorRatio InitialTenuringThreshold PretenureSizeThreshold GCTimeRatio "
    "GCTimeLimit GCHeapFreeLimit UseGCOverheadLimit MinHeapSize SoftMaxHeapSize MinHeapFreeRatio "
    "MaxHeapFreeRatio "
    "InitiatingHeapOccupancyPercent ParallelRefProcEnabled UseAdaptiveSizePolicy AdaptiveSizePolicyWeight "
    "UseStringDeduplication ExplicitGCInvokesConcurrent ScavengeBeforeFullGC SoftRefLRUPolicyMSPerMB "
    "UseDynamicNumberOfGCThreads UseTLAB ResizeTLAB TLABSize ResizePLAB UseCondCardMark "
    "GCLockerRetryAllocationCount "
    // Memory and the machine
    "MetaspaceSize CompressedClassSpaceSize UseCompressedOops UseCompressedClassPointers "
    "ObjectAlignmentInBytes AlwaysPreTouch UseLargePages LargePageSizeInBytes UseTransparentHugePages "
    "UseNUMA "
    "UseContainerSupport ActiveProcessorCount MaxRAM MaxRAMPercentage MinRAMPercentage InitialRAMPercentage "
    "MaxRAMFraction StringTableSize UseAVX UseSSE AlwaysActAsServerClassMachine "
    // Compilers
    "CICompilerCount CompileThreshold InitialCodeCacheSize UseCodeCacheFlushing DoEscapeAnalysis "
    "EliminateAllocations EliminateLocks UseSuperWord LoopUnrollLimit InlineSmallCode OptimizeStringConcat "
    "AutoBoxCacheMax OmitStackTraceInFastThrow UseBiasedLocking UseCountedLoopSafepoints DebugNonSafepoints "
    "PreserveFramePointer EnableJVMCI UseJVMCICompiler CompilerThreadStackSize VMThreadStackSize "
    // Archives and serviceability
    "SharedArchiveFile ArchiveClassesAtExit UsePerfData PerfDisableSharedMem ErrorFile "
    "HeapDumpOnOutOfMemoryError HeapDumpPath NativeMemoryTracking FlightRecorder DisableAttachMechanism "
    "EnableDynamicAgentLoading CreateCoredumpOnCrash PrintCommandLineFlags PrintWarnings "
    "ExitOnOutOfMemoryError "
    "UnlockExperimentalVMOptions";

// Families of flags.
constexpr auto kForeignFlagPrefixes =
    std::to_array<std::string_view>({"G1", "Shenandoah", "ZAllocation", "ZCollection", "ZUncommit"});

constexpr std::string_view kForeignExtraOptions =
    "-Xcomp -Xcheck:jni -Xdebug -Xdiag -Xfuture -Xshare:on -verbose:jni -verbose:module";

}  // namespace

bool isForeignTuningOption(std::string_view option) {
  if (!skipPrefix(option, "-XX:")) {
    return isOneOf(option, kForeignExtraOptions) || option.starts_with("-splash:") ||
           option.starts_with("--illegal-access=");
  }
  const std::string_view name = flagNameIn(option);
  return isOneOf(name, kForeignFlags) ||
         std::ranges::any_of(kForeignFlagPrefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace demi
