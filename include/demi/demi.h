/* Demi: a Java virtual machine that is a guest in your process.
 *
 *   demi_config* config = demi_config_new();
 *   demi_config_add_class_path(config, "classes");
 *   demi_vm* vm;
 *   demi_error* error = demi_create(config, &vm);
 *
 * A process may have any number of VMs, at once or one after another. The library installs no signal handler,
 * never exits the process, and leaves its allocator alone.
 *
 * Errors are values. A function that can fail returns NULL on success, and otherwise an error that the caller
 * frees. Its results are then left untouched.
 *
 * Any thread may call any function, with no attaching. There are two exceptions: a config is changed by one
 * thread at a time, and demi_destroy may overlap only calls that are already running Java code, other than
 * demi_shut_down. A callback must return: no C++ exception and no longjmp may leave it.
 *
 * So may a coroutine, whose stack needs 64 KB. That must not be a local array on its thread's own stack.
 *
 * Text is UTF-8. Class names have dots, as in "java.util.Map$Entry" and "[I"; descriptors are the JVM's.
 *
 * Later versions may add functions, and values at the end of an enum. Nothing that is here will change.
 */
#ifndef DEMI_DEMI_H
#define DEMI_DEMI_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DEMI_API __attribute__((visibility("default")))

typedef struct demi_config demi_config;
typedef struct demi_vm demi_vm;
typedef struct demi_error demi_error;
typedef struct demi_method demi_method;
typedef struct demi_field demi_field;

/* Such as "0.1.0". */
DEMI_API const char* demi_version(void);

/* Frees text that Demi returned through a `char**`. */
DEMI_API void demi_free(char* text);

/* ---- Values ---- */

/* Keeps a Java object alive until demi_release. All zeros is Java's null. One that has been released, or that
 * belongs to another VM, is recognized and refused. */
typedef struct demi_ref {
  uint64_t id;
} demi_ref;

typedef enum demi_type {
  DEMI_VOID,
  DEMI_BOOLEAN,
  DEMI_BYTE,
  DEMI_CHAR,
  DEMI_SHORT,
  DEMI_INT,
  DEMI_LONG,
  DEMI_FLOAT,
  DEMI_DOUBLE,
  DEMI_REF
} demi_type;

/* An argument or a result. Its type must be exactly the declared one: only demi_convert widens or boxes. */
typedef struct demi_value {
  demi_type type;
  union {
    bool z;
    int8_t b;
    uint16_t c;
    int16_t s;
    int32_t i;
    int64_t j;
    float f;
    double d;
    demi_ref ref;
  } as;
} demi_value;

/* ---- Errors ---- */

typedef enum demi_error_kind {
  DEMI_ERROR_NONE,           /* the kind of NULL */
  DEMI_ERROR_MISUSE,         /* a wrong type, a stale or foreign handle, a null pointer; nothing was done */
  DEMI_ERROR_CONFIG,         /* a bad option, no JDK, or a boot that failed */
  DEMI_ERROR_ASSEMBLY,       /* a mistake in the text given to demi_assemble */
  DEMI_ERROR_EXCEPTION,      /* Java threw */
  DEMI_ERROR_OUT_OF_MEMORY,  /* Java threw OutOfMemoryError, or the system had no memory */
  DEMI_ERROR_STACK_OVERFLOW, /* Java threw StackOverflowError */
  /* After these three the VM is finished. It gives figures and reports, and can be destroyed; every other
   * call returns the same error. */
  DEMI_ERROR_EXIT,
  DEMI_ERROR_DEADLINE,
  DEMI_ERROR_TERMINATED,
  DEMI_ERROR_SNAPSHOT, /* one could not be saved, and the VM goes on; or one cannot be used */
  DEMI_ERROR_CANCELLED /* a call has overrun its budget, or demi_cancel has ended it; the VM goes on */
} demi_error_kind;

DEMI_API demi_error_kind demi_error_get_kind(const demi_error* error);
/* For an exception, its toString(). This text and the next last as long as the error, and are cut
 * short after a million characters. */
DEMI_API const char* demi_error_get_message(const demi_error* error);
/* What printStackTrace() prints, or where a call was when it was cancelled or missed its deadline, or "". */
DEMI_API const char* demi_error_get_stack_trace(const demi_error* error);
/* The Throwable, or null. It belongs to the error. */
DEMI_API demi_ref demi_error_get_exception(const demi_error* error);
/* What System.exit was given, or 0. */
DEMI_API int demi_error_get_exit_status(const demi_error* error);
/* Another error that says the same. */
DEMI_API demi_error* demi_error_copy(const demi_error* error);
/* These functions take NULL too, and may come after the VM has been destroyed. */
DEMI_API void demi_error_free(demi_error* error);

/* For a callback to return: a new exception of this class, which has a constructor that takes a String. The
 * loader of the native method finds it. */
DEMI_API demi_error* demi_error_new(const char* class_name, const char* message);
/* The same for a Throwable that exists. The caller keeps its reference. */
DEMI_API demi_error* demi_error_from_exception(demi_vm* vm, demi_ref throwable);

/* ---- Configuration ---- */

/* What Java code may reach. A new config grants none of it. */
typedef enum demi_grant {
  DEMI_GRANT_FILES = 1 << 0, /* beyond reading the class paths and the JDK */
  DEMI_GRANT_MAPPED_FILES = 1 << 1,
  DEMI_GRANT_ENVIRONMENT = 1 << 2, /* its variables, and seeing and killing other processes */
  DEMI_GRANT_NATIVE_LIBRARIES = 1 << 3,
  DEMI_GRANT_RAW_MEMORY = 1 << 4,
  DEMI_GRANT_NETWORK = 1 << 5,   /* all of it; for a part, see demi_config_allow_connect */
  DEMI_GRANT_PROCESSES = 1 << 6, /* starting child processes */
  DEMI_GRANT_ALL = 0x7fffffff    /* also what later versions add */
} demi_grant;

/* A limit in bytes cannot be 0. */
typedef enum demi_limit {
  DEMI_LIMIT_HEAP_BYTES,
  DEMI_LIMIT_CODE_CACHE_BYTES,
  DEMI_LIMIT_METADATA_BYTES,
  DEMI_LIMIT_DIRECT_MEMORY_BYTES, /* direct buffers; with 4 MB more, all else that Java holds off the heap */
  DEMI_LIMIT_THREADS,             /* started by Java code and still alive; 0 allows none */
  DEMI_LIMIT_CALL_MILLIS,         /* for each call into the VM, where 0 is none; missing it finishes the VM */
  DEMI_LIMIT_DESCRIPTORS,         /* open for Java code, its jars included; 0 allows none */
  DEMI_LIMIT_CANCEL_MILLIS        /* for each demi_call, where 0 is none; overrunning it cancels the call */
} demi_limit;

typedef enum demi_stream {
  DEMI_STREAM_OUT = 1, /* System.out */
  DEMI_STREAM_ERR,     /* System.err, and warnings about options */
  DEMI_STREAM_LOG      /* the VM's own text, from -Xlog and the -XX:+Print flags */
} demi_stream;

/* These two are called on any thread, also on several at once, and must not call into the VM. */
typedef void (*demi_output_callback)(void* data, demi_stream stream, const char* bytes, size_t size);
typedef void (*demi_exit_callback)(void* data, int status);

/* The functions that make and fill in a config do not fail: demi_create reports what is wrong with it. Of
 * two options or limits that set the same thing, the later one counts. */
DEMI_API demi_config* demi_config_new(void);
DEMI_API demi_config* demi_config_copy(const demi_config* config);
DEMI_API void demi_config_free(demi_config* config);
/* A folder or a jar, or several with ':' between them. The class path starts out empty. */
DEMI_API void demi_config_add_class_path(demi_config* config, const char* path);
/* One option as `java` takes it: "-Xmx64m", "-Dname=value", "-XX:+PrintCompilation", "-Xlog:gc". */
DEMI_API void demi_config_add_option(demi_config* config, const char* option);
/* `grants` is some demi_grant values or-ed together. */
DEMI_API void demi_config_grant(demi_config* config, uint32_t grants);
/* Without DEMI_GRANT_NETWORK, these let Java code connect or send to some addresses, and listen on some. Each
 * call adds one of: "10.0.0.5:5432", "[::1]:8000-8099", "10.0.0.0/8:443", "db.example.com:5432",
 * "*.example.com:443", "*:443" or "unix:/run/app.sock". Without a port it stands for any, and to listen on
 * port 0 is to let the system choose. */
DEMI_API void demi_config_allow_connect(demi_config* config, const char* address);
DEMI_API void demi_config_allow_listen(demi_config* config, const char* address);
DEMI_API void demi_config_set_limit(demi_config* config, demi_limit limit, uint64_t value);
/* For a host that exists only to run this VM, as a launcher does. Closing System.in, out or err then points
 * that descriptor at /dev/null, and a write may raise SIGPIPE or SIGXFSZ, which the host must expect.
 * When Java exits, or demi_shut_down returns, the VM is not finished: its threads stand still instead of
 * unwinding, so that the host can call exit(), whose handlers may still use the VM. */
DEMI_API void demi_config_own_process(demi_config* config);
/* Keeps the boot snapshot in this folder, which is made if it is missing, so that a process's first VM starts
 * from it too. Without this no file is written, and only later VMs do. */
DEMI_API void demi_config_keep_boot_snapshot(demi_config* config, const char* folder);
/* Makes System.exit and Runtime.halt end only the call that they are in, as a cancellation does, with
 * DEMI_ERROR_EXIT. On a thread of Java's own they throw an Error. */
DEMI_API void demi_config_exit_ends_call(demi_config* config);
/* Without this, output goes to descriptors 1 and 2. */
DEMI_API void demi_config_on_output(demi_config* config, demi_output_callback callback, void* data);
/* Called by System.exit after the shutdown hooks, before the VM's threads are stopped. */
DEMI_API void demi_config_on_exit(demi_config* config, demi_exit_callback callback, void* data);

/* What is done when a signal arrives. Any other value is the address of a C handler. */
typedef enum demi_signal_action {
  DEMI_SIGNAL_UNCHANGED = -1,
  DEMI_SIGNAL_DEFAULT,
  DEMI_SIGNAL_IGNORE,
  DEMI_SIGNAL_JAVA /* the host catches it, and calls demi_deliver_signal */
} demi_signal_action;
/* Gives the signal that action in the process, and returns the one that it had. It must not call into the VM.
 */
typedef intptr_t (*demi_signal_callback)(void* data, int number, intptr_t action);
/* Lets Java code decide about the process's signals, as sun.misc.Signal.handle does, and the boot for SIGINT,
 * SIGTERM and SIGHUP. Without this the VM only remembers what Java wants. */
DEMI_API void demi_config_on_signal_action(demi_config* config, demi_signal_callback callback, void* data);

/* The value that the options and limits give to an -XX flag, such as "67108864" for "MaxHeapSize" or "false"
 * for "PrintCompilation". It fails if one of them is bad, so it also checks a user's options without a VM. */
DEMI_API demi_error* demi_config_get_flag(const demi_config* config, const char* name, char** value);

/* For a host that lets its users give options. */
typedef enum demi_help {
  DEMI_HELP_FLAGS, /* every -XX flag, with its type and default */
  DEMI_HELP_LOG    /* the syntax, tags and decorators of -Xlog */
} demi_help;

DEMI_API demi_error* demi_get_help(demi_help topic, char** text);

/* ---- Snapshots ---- */

/* A whole VM at rest, from which others start with its classes, objects and compiled code. It is trusted as
 * an executable is, and is tied to this build of Demi, to the JDK and to the jars. */
typedef struct demi_snapshot demi_snapshot;

/* Replaces the file, or else leaves it as it was. No other call may be in the VM, which goes on afterwards.
 */
DEMI_API demi_error* demi_save_snapshot(demi_vm* vm, const char* path);
/* Checks the file once, for any number of VMs, each of which checks the JDK and the jars. It holds no
 * descriptor. */
DEMI_API demi_error* demi_snapshot_open(const char* path, demi_snapshot** snapshot);
/* Configs and VMs that have it keep it for as long as they need it. */
DEMI_API void demi_snapshot_close(demi_snapshot* snapshot);
/* As the option -XX:Snapshot=FILE does. The host binds its native methods again in each VM. */
DEMI_API void demi_config_set_snapshot(demi_config* config, const demi_snapshot* snapshot);

/* ---- A VM's life ---- */

/* Boots a VM. `config` may be NULL; it is not needed afterwards, and may be used again. */
DEMI_API demi_error* demi_create(const demi_config* config, demi_vm** vm);
/* Ends the VM as `java` does when main returns: waits for the threads that are not daemons, and runs the
 * shutdown hooks. Returns NULL, or the error that says how else the VM finished. */
DEMI_API demi_error* demi_shut_down(demi_vm* vm);
/* Finishes the VM without waiting. Its threads unwind from wherever they are, and run no more Java code. */
DEMI_API void demi_terminate(demi_vm* vm);
/* Whether it has exited, missed a deadline or been terminated. A long callback can ask this, to give up. */
DEMI_API bool demi_is_finished(const demi_vm* vm);
/* Terminates the VM, waits for its threads and for calls in progress, and gives everything back. From inside
 * one of its callbacks this is an error. */
DEMI_API demi_error* demi_destroy(demi_vm* vm);

/* Runs the handler that Java has for a signal, such as SIGINT's, which runs the shutdown hooks and exits. Not
 * for use inside a signal handler. `handled` is false if Java leaves the signal to its default action. */
DEMI_API demi_error* demi_deliver_signal(demi_vm* vm, int number, bool* handled);
/* For the host's handler of SIGBUS, and safe in one: `address` is its si_addr. True if this thread's Java
 * code has touched a file that it had mapped, and that has shrunk or cannot be read. The handler then
 * returns, and the thread soon throws InternalError. */
DEMI_API bool demi_handle_bus_error(void* address);

/* ---- Looking inside ---- */

typedef enum demi_figure {
  DEMI_FIGURE_HEAP_USED_BYTES,
  DEMI_FIGURE_HEAP_COMMITTED_BYTES,
  DEMI_FIGURE_HEAP_MAX_BYTES,
  DEMI_FIGURE_COLLECTIONS,
  DEMI_FIGURE_COLLECTION_NANOS, /* the length of all their pauses */
  DEMI_FIGURE_CODE_CACHE_USED_BYTES,
  DEMI_FIGURE_CODE_CACHE_MAX_BYTES,
  DEMI_FIGURE_NMETHODS,
  DEMI_FIGURE_METADATA_BYTES
} demi_figure;

typedef enum demi_report {
  DEMI_REPORT_HEAP,               /* a line with its sizes, its collections and the metadata */
  DEMI_REPORT_CODE_CACHE,         /* as -XX:+PrintCodeCache prints it */
  DEMI_REPORT_CODE_CACHE_DETAILS, /* and what -XX:+Verbose adds */
  /* The rest are not for a finished VM. */
  DEMI_REPORT_THREADS,         /* the stacks of the other threads */
  DEMI_REPORT_LOADERS,         /* a line for each class loader, with the heap that it keeps alive */
  DEMI_REPORT_CODE_CACHE_JSON, /* what -XX:CodeCacheReport would write now */
  DEMI_REPORT_CODE_CACHE_HTML
} demi_report;

DEMI_API demi_error* demi_get_figure(demi_vm* vm, demi_figure figure, uint64_t* value);
DEMI_API demi_error* demi_get_report(demi_vm* vm, demi_report report, char** text);
/* A full collection, which also unloads the classes of loaders that nothing refers to. */
DEMI_API demi_error* demi_collect(demi_vm* vm);

/* ---- References ---- */

/* Every demi_ref that a function returns is a new one, for the caller to release. Destroying the VM releases
 * all. */
DEMI_API demi_error* demi_retain(demi_vm* vm, demi_ref object, demi_ref* copy);
/* Ignores null, and a reference that is not valid. */
DEMI_API void demi_release(demi_vm* vm, demi_ref object);
DEMI_API demi_error* demi_is_same(demi_vm* vm, demi_ref a, demi_ref b, bool* same);

/* ---- Classes ---- */

/* In these three, a null `loader` is the one for the config's class path. None initializes a class. */
DEMI_API demi_error* demi_find_class(demi_vm* vm, demi_ref loader, const char* name, demi_ref* type);
/* The bytes of a class file, which are copied. Define a superclass before its subclasses. */
DEMI_API demi_error* demi_define_class(demi_vm* vm, demi_ref loader, const void* bytes, size_t size,
                                       demi_ref* type);
/* Defines the classes in `text`, which is Jasmin assembly, and gives the first. `file_name` is for messages
 * and stack traces. */
DEMI_API demi_error* demi_assemble(demi_vm* vm, demi_ref loader, const char* file_name, const char* text,
                                   size_t size, demi_ref* type);
/* A loader for a plugin, which sees the config's class path and then `class_path`; that may be NULL. Its
 * classes are unloaded once every reference, method and field that leads to it has been released. */
DEMI_API demi_error* demi_new_loader(demi_vm* vm, const char* class_path, demi_ref* loader);
/* Closes the jars of such a loader. Its classes go on working, but it finds no more. */
DEMI_API demi_error* demi_close_loader(demi_vm* vm, demi_ref loader);
/* How much of the heap a loader keeps alive, by its classes' instances and static fields. It takes a pause
 * about as long as a full collection. */
DEMI_API demi_error* demi_get_loader_bytes(demi_vm* vm, demi_ref loader, uint64_t* bytes);
DEMI_API demi_error* demi_class_of(demi_vm* vm, demi_ref object, demi_ref* type);
DEMI_API demi_error* demi_is_instance(demi_vm* vm, demi_ref object, demi_ref type, bool* is_instance);

/* ---- Methods and fields ---- */

/* Finds a method, inherited or private ones too, or with the name "<init>" a constructor. In a descriptor
 * such as "(ILjava/lang/String;)V", a "*" may stand for any reference type, a "?" for any type at all, and
 * the result may be left out. NULL stands for any descriptor. It is an error if several methods match. */
DEMI_API demi_error* demi_find_method(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                                      demi_method** method);
/* Only while its VM exists. Destroying the VM releases all its methods and fields. */
DEMI_API void demi_release_method(demi_method* method);

/* An instance method takes its receiver as the first argument, and the call is virtual. A constructor takes
 * no receiver, and returns the new object. `result` may be NULL. */
DEMI_API demi_error* demi_call(demi_vm* vm, const demi_method* method, const demi_value* arguments,
                               size_t count, demi_value* result);
/* The same with a time limit of its own, where 0 is none. Missing it finishes the VM. */
DEMI_API demi_error* demi_call_within(demi_vm* vm, uint64_t millis, const demi_method* method,
                                      const demi_value* arguments, size_t count, demi_value* result);
/* The same with a budget of its own, where 0 is none. Overrunning it cancels the call. */
DEMI_API demi_error* demi_call_with_budget(demi_vm* vm, uint64_t micros, const demi_method* method,
                                           const demi_value* arguments, size_t count, demi_value* result);
/* Cancels the calls that are in progress through this demi_method, or through any if it is NULL, and says
 * whether there were some. It does not wait for them to end. Each gets an Error thrown at it, so that
 * `finally` runs, and returns DEMI_ERROR_CANCELLED unless it was about to return anyway. Not for use inside a
 * signal handler. */
DEMI_API bool demi_cancel(demi_vm* vm, const demi_method* method);

/* Runs the main method of `type` as the JDK's `java` does: public static void main(String[]), or on JDK 25
 * also one that is not public, has no arguments, or runs on a new instance. If that, the constructor or the
 * class's initializer throws, the exception goes to the thread's uncaught-exception handler, and `returned`
 * is false. */
DEMI_API demi_error* demi_run_main(demi_vm* vm, demi_ref type, const char* const* arguments, size_t count,
                                   bool* returned);

/* Implements a native method. `arguments` start with the receiver, if there is one, and their references last
 * until the callback returns. `result` arrives with its type set. The VM releases a reference that is left in
 * it, so give it a copy from demi_retain of one that you keep.
 *
 * To throw, return an error, which the VM frees. An exception of this VM's is thrown as it is, and any other
 * error as an IllegalStateException. The callback may call into this VM or any other, and may block. */
typedef demi_error* (*demi_callback)(demi_vm* vm, void* data, const demi_value* arguments, size_t count,
                                     demi_value* result);

/* Binds a native method of `type`, found as demi_find_method finds it, in place of any earlier binding.
 * `free_data` may be NULL. It is called once, on any thread, when the class is unloaded, when the VM is
 * destroyed or if this fails. It may release references, methods and fields, and must make no other call. */
DEMI_API demi_error* demi_bind(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                               demi_callback callback, void* data, void (*free_data)(void* data));

/* Inherited or private ones too. As a method does, it lasts until it is released or the VM is destroyed. */
DEMI_API demi_error* demi_find_field(demi_vm* vm, demi_ref type, const char* name, demi_field** field);
DEMI_API void demi_release_field(demi_field* field);
/* `object` is null for a static field. A final field cannot be set. */
DEMI_API demi_error* demi_get_field(demi_vm* vm, const demi_field* field, demi_ref object, demi_value* value);
DEMI_API demi_error* demi_set_field(demi_vm* vm, const demi_field* field, demi_ref object, demi_value value);

/* ---- Strings, arrays and buffers ---- */

/* A malformed byte becomes U+FFFD. */
DEMI_API demi_error* demi_new_string(demi_vm* vm, const char* text, size_t size, demi_ref* string);
/* The text ends with a NUL that `size`, which may be NULL, does not count. A lone surrogate becomes '?'. */
DEMI_API demi_error* demi_get_string(demi_vm* vm, demi_ref string, char** text, size_t* size);
/* The same into the caller's memory, which is quicker. If `size` comes out as `capacity` or more, the text
 * and its NUL do not fit, and nothing has been copied. */
DEMI_API demi_error* demi_copy_string(demi_vm* vm, demi_ref string, char* buffer, size_t capacity,
                                      size_t* size);

/* `element_class` is for DEMI_REF only. */
DEMI_API demi_error* demi_new_array(demi_vm* vm, demi_type element, demi_ref element_class, size_t length,
                                    demi_ref* array);
DEMI_API demi_error* demi_get_length(demi_vm* vm, demi_ref array, size_t* length);
/* Copy between an array and `count` values of the type that demi_value has for `element`. */
DEMI_API demi_error* demi_read_array(demi_vm* vm, demi_ref array, demi_type element, size_t start,
                                     size_t count, void* values);
DEMI_API demi_error* demi_write_array(demi_vm* vm, demi_ref array, demi_type element, size_t start,
                                      size_t count, const void* values);

/* A direct ByteBuffer over the host's memory, without a copy. Java code may keep the buffer, so the memory
 * must stay valid until the VM is destroyed, unless the host knows that code to be done with it. */
DEMI_API demi_error* demi_new_buffer(demi_vm* vm, void* memory, size_t size, demi_ref* buffer);
/* The memory of a direct ByteBuffer, which is valid for as long as the host holds the buffer. */
DEMI_API demi_error* demi_get_buffer(demi_vm* vm, demi_ref buffer, void** memory, size_t* size);
/* As demi_new_buffer, but for `count` numbers in this machine's byte order: a FloatBuffer for DEMI_FLOAT, and
 * so on. A ByteBuffer from demi_new_buffer is big-endian instead, as one from JNI is. */
DEMI_API demi_error* demi_new_typed_buffer(demi_vm* vm, demi_type element, void* memory, size_t count,
                                           bool is_read_only, demi_ref* buffer);

/* ---- Converting values ---- */

/* Widens a number, boxes it if `type` is DEMI_REF, or unboxes and then widens it. Nothing is narrowed. */
DEMI_API demi_error* demi_convert(demi_vm* vm, demi_value value, demi_type type, demi_value* converted);
/* An ArrayList of an array's elements, which are boxed if they are primitive. */
DEMI_API demi_error* demi_new_list(demi_vm* vm, demi_ref array, demi_ref* list);
/* The elements of a Collection or an array, as an array of `element`, each converted as by demi_convert. An
 * array of that type is not copied. */
DEMI_API demi_error* demi_to_array(demi_vm* vm, demi_ref elements, demi_type element, demi_ref* array);
/* All `count` components of a record, in their order. Its class must have that name, unless this is NULL. */
DEMI_API demi_error* demi_get_components(demi_vm* vm, demi_ref record, const char* class_name,
                                         demi_value* values, size_t count);

/* The constructor of a record class that takes just its components. */
DEMI_API demi_error* demi_find_canonical_constructor(demi_vm* vm, demi_ref type, demi_method** method);

/* How a method is going to be called. Static methods and constructors take no receiver. */
typedef enum demi_receiver {
  DEMI_RECEIVER_UNKNOWN,
  DEMI_RECEIVER_ABSENT,
  DEMI_RECEIVER_PRESENT
} demi_receiver;

/* Finds the method to which values of some types can be passed. `descriptor` has those types, without the
 * receiver's, and then the type that is wanted of the result, if any. Among them,
 *
 *   "*"      is any object. `objects` may be NULL; or it has an entry for each argument, and gives this one
 *   "[I"     is an array, or else a list from demi_new_list, or else an array of boxes
 *   "?[I"    is the same or null. A "?" may go before the class or array type of any argument
 *   "(??)"   is a function of two arguments for demi_implement, and "(??)V" one that returns nothing
 *
 * A method is taken if it is the only one with just these primitive types, or with just these types, and can
 * take the values. Otherwise Java's rules choose: first by widening, then also by boxing and unboxing, and
 * then the most specific. These pass over methods that `type` does not inherit, and the JDK's that are not
 * public. It is an error that lists them if several remain. If none does, this gives the method that could
 * not take the values, if there was one, so that demi_call says what is wrong. */
DEMI_API demi_error* demi_choose_method(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                                        demi_receiver receiver, const demi_ref* objects,
                                        demi_method** method);

/* The parameters are those of demi_call, so they begin with any receiver. For NULL, and past the last one,
 * these give 0 or DEMI_VOID. */
DEMI_API size_t demi_get_parameter_count(const demi_method* method);
DEMI_API demi_type demi_get_parameter_type(const demi_method* method, size_t index);
DEMI_API demi_type demi_get_field_type(const demi_field* field);

/* A place that takes a value, for a host that makes the value to fit. The caller releases both references. */
typedef struct demi_target {
  demi_ref type;   /* the declared class */
  demi_ref loader; /* for demi_find_class, to find the classes that the member's class would */
  bool wants_list; /* it is an Iterable of some kind, so no array will do */
  /* How many of its dimensions hold references: 0 for int[], 1 for Object[] and int[][], 2 for Integer[][] */
  uint8_t reference_dimensions;
} demi_target;

DEMI_API demi_error* demi_get_parameter_target(demi_vm* vm, const demi_method* method, size_t index,
                                               demi_target* target);
DEMI_API demi_error* demi_get_field_target(demi_vm* vm, const demi_field* field, demi_target* target);
/* For the result of the callback that calls this. */
DEMI_API demi_error* demi_get_result_target(demi_vm* vm, demi_target* target);

/* ---- Implementing interfaces ---- */

/* One method of an interface, and what demi_bind takes for it. A NULL `name` stands for the only abstract
 * method. The callback's first argument is the receiver. */
typedef struct demi_override {
  const char* name;
  const char* descriptor;
  demi_callback callback;
  void* data;
  void (*free_data)(void* data);
} demi_override;

/* A new object that implements the interface `type`. It needs an override for each abstract method, and may
 * have them for default methods, toString, equals and hashCode. The object has a class of its own, which is
 * unloaded when a full collection finds the object unused. Until then the VM cannot be saved as a snapshot.
 */
DEMI_API demi_error* demi_implement(demi_vm* vm, demi_ref type, const demi_override* overrides, size_t count,
                                    demi_ref* object);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
