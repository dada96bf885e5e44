; A frame whose locking the interpreter checks is named as the holder of a monitor that is in none of its locals.
.class public UnbalancedFrame
.super java/lang/Object

.method static report()V
    .limit stack 8
    getstatic java/lang/System/out Ljava/io/PrintStream;
    invokestatic java/lang/management/ManagementFactory/getThreadMXBean()Ljava/lang/management/ThreadMXBean;
    iconst_1
    newarray long
    dup
    iconst_0
    invokestatic java/lang/Thread/currentThread()Ljava/lang/Thread;
    invokevirtual java/lang/Thread/getId()J
    lastore
    iconst_1
    iconst_0
    invokeinterface java/lang/management/ThreadMXBean/getThreadInfo([JZZ)[Ljava/lang/management/ThreadInfo; 4
    iconst_0
    aaload
    invokevirtual java/lang/management/ThreadInfo/getLockedMonitors()[Ljava/lang/management/MonitorInfo;
    iconst_0
    aaload
    invokevirtual java/lang/management/MonitorInfo/getLockedStackFrame()Ljava/lang/StackTraceElement;
    invokevirtual java/lang/StackTraceElement/getMethodName()Ljava/lang/String;
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    return
.end method

.method public static main([Ljava/lang/String;)V
    .limit stack 1
    ldc "lock"
    monitorenter
    invokestatic UnbalancedFrame/report()V
    ldc "lock"
    monitorexit
    return
.end method
