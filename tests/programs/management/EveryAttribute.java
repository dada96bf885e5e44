// Every attribute of the platform's MBeanServer can be read, and the beans of sun.management too.
// flags: -Djdk.net.hosts.file=/dev/null --add-exports=java.management/sun.management=ALL-UNNAMED
// modes: default eager
import java.lang.management.*;
import java.util.*;
import javax.management.*;

public class EveryAttribute {
    static class Late { static final Object MADE = new Object(); }

    static MBeanServer server;

    static long internal(String bean, String attribute) throws Exception {
        return ((Number) server.getAttribute(new ObjectName("sun.management:type=Hotspot" + bean), attribute)).longValue();
    }

    public static void main(String[] args) throws Exception {
        server = ManagementFactory.getPlatformMBeanServer();
        for (String name : List.of("Runtime", "ClassLoading", "Thread", "Memory")) {
            Object bean = Class.forName("sun.management.ManagementFactoryHelper").getMethod("getHotspot" + name + "MBean").invoke(null);
            server.registerMBean(bean, new ObjectName("sun.management:type=Hotspot" + name));
        }
        System.gc();
        Set<String> types = new TreeSet<>(), unsupported = new TreeSet<>();
        for (ObjectName name : server.queryNames(null, null)) {
            // Demi lacks these.
            if (List.of("DiagnosticCommand", "FlightRecorder").contains(name.getKeyProperty("type"))) continue;
            types.add(name.getKeyProperty("type"));
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    unsupported.add(attribute.getName() + " " + e.getCause().getClass().getSimpleName());
                }
            }
        }
        System.out.println(types);
        unsupported.forEach(System.out::println);

        long pauses = internal("Runtime", "SafepointCount"), bytes = internal("ClassLoading", "LoadedClassSize"),
            initialized = internal("ClassLoading", "InitializedClassCount");
        Objects.requireNonNull(Late.MADE);
        System.gc();
        System.out.println(List.of(internal("Runtime", "SafepointCount") > pauses, internal("ClassLoading", "LoadedClassSize") > bytes,
            internal("ClassLoading", "InitializedClassCount") > initialized, internal("Thread", "InternalThreadCount") > 0));
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        while (compiler.getTotalCompilationTime() == 0) server.queryNames(null, null);
        System.out.println("has compiled");
    }
}
