// The flags that libraries ask for, and those that a program may set. Logging that it turns on and off.
// flags: -Xmx64m -Xss2m -XX:+UseSerialGC -XX:+CompactStrings -XX:MaxRAMPercentage=12.5
// modes: default
// run: -Dverbose=true
// expect: ^verbose from here$
// then: \[gc *\] GC\(\d+\) Pause Full
// then: \[class,load *\] VmOptions\$Logged
// forbid: \$Unlogged|quiet from here[\s\S]*Pause Full
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.*;
import java.util.*;

public class VmOptions {
    static final HotSpotDiagnosticMXBean BEAN = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);

    static class Logged {}

    static class Unlogged {}

    static void set(String name, String value) {
        try {
            BEAN.setVMOption(name, value);
            System.out.println(BEAN.getVMOption(name));
        } catch (IllegalArgumentException e) {
            System.out.println(name + " cannot be " + value);
        }
    }

    static boolean explainsNull() {
        try {
            return ((String) null).isEmpty();
        } catch (NullPointerException e) {
            return e.getMessage() != null;
        }
    }

    static void setVerbose(boolean isOn) {
        ManagementFactory.getMemoryMXBean().setVerbose(isOn);
        ManagementFactory.getClassLoadingMXBean().setVerbose(isOn);
        if (ManagementFactory.getMemoryMXBean().isVerbose() != isOn || ManagementFactory.getClassLoadingMXBean().isVerbose() != isOn)
            throw new AssertionError();
    }

    public static void main(String[] args) throws Exception {
        for (String name : "MaxHeapSize ThreadStackSize UseSerialGC CompactStrings MaxRAMPercentage UseG1GC UseZGC ObjectAlignmentInBytes MaxDirectMemorySize".split(" "))
            System.out.println(BEAN.getVMOption(name));
        for (String name : "UseCompressedOops UseCompressedClassPointers UseParallelGC".split(" "))
            System.out.println(name + " " + BEAN.getVMOption(name).getValue());
        long initial = Long.parseLong(BEAN.getVMOption("InitialHeapSize").getValue());
        System.out.println(initial == ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getInit());
        System.out.println(BEAN.getDiagnosticOptions().stream().allMatch(VMOption::isWriteable) + " "
            + BEAN.getDiagnosticOptions().stream().anyMatch(option -> option.getName().equals("HeapDumpPath")));
        set("Absent", "1");
        set("MaxHeapSize", "1");
        set("UseCompressedOops", "false");
        set("HeapDumpGzipLevel", "10");
        set("HeapDumpGzipLevel", "1");
        set("HeapDumpPath", "set.hprof");
        System.out.println(explainsNull());
        set("ShowCodeDetailsInExceptionMessages", "false");
        System.out.println(explainsNull());

        System.out.println("verbose from here");
        setVerbose(Boolean.getBoolean("verbose"));
        System.gc();
        new Logged();
        setVerbose(false);
        System.out.println("quiet from here");
        System.gc();
        new Unlogged();
    }
}
