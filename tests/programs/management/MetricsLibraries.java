// What Dropwizard Metrics makes of the beans, and the sizes that Lucene works out from the VM's flags.
// classpath: /usr/share/java/metrics-core.jar:/usr/share/java/metrics-jvm.jar:/usr/share/java/slf4j-api.jar:/usr/share/java/slf4j-nop.jar:/usr/share/maven-repo/org/apache/lucene/lucene-core/8.x/lucene-core-8.x.jar
// packages: libdropwizard-metrics-java libslf4j-java liblucene8-java
// flags: -XX:+UseSerialGC
// modes: default
import com.codahale.metrics.*;
import com.codahale.metrics.jvm.*;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.util.*;
import org.apache.lucene.util.RamUsageEstimator;

public class MetricsLibraries {
    public static void main(String[] args) {
        System.gc();
        MetricRegistry registry = new MetricRegistry();
        for (MetricSet set : List.of(new MemoryUsageGaugeSet(), new GarbageCollectorMetricSet(), new ThreadStatesGaugeSet(), new ClassLoadingGaugeSet(),
                new BufferPoolMetricSet(ManagementFactory.getPlatformMBeanServer()))) {
            registry.registerAll(set);
        }
        Map<String, Object> values = new TreeMap<>();
        registry.getGauges().forEach((name, gauge) -> values.put(name, Objects.requireNonNull(gauge.getValue(), name)));
        for (String name : "heap.used heap.usage non-heap.used pools.Eden-Space.used pools.Tenured-Gen.used-after-gc pools.Metaspace.used MarkSweepCompact.count loaded runnable.count deadlock.count".split(" "))
            System.out.println(name + " " + (((Number) values.get(name)).doubleValue() > 0));

        ByteArrayOutputStream dump = new ByteArrayOutputStream();
        synchronized (registry) { new ThreadDump(ManagementFactory.getThreadMXBean()).dump(dump); }
        System.out.println(dump.toString().contains("- locked com.codahale.metrics.MetricRegistry"));
        System.out.println(List.of(RamUsageEstimator.COMPRESSED_REFS_ENABLED, RamUsageEstimator.NUM_BYTES_OBJECT_REF,
            RamUsageEstimator.NUM_BYTES_OBJECT_ALIGNMENT, RamUsageEstimator.sizeOf(new long[3])));
    }
}
