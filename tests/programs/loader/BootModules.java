// The module system is the same whether it comes from the boot snapshot or is made by the boot.
// HotSpot goes without its own archive, which holds second copies of the constants of enums.
// flags: -Xshare:off
// demi-flags: -Xshare:auto
// run: -Xshare:off -Xlog:cds
// expect: Not using the boot snapshot
import java.lang.module.*;
import java.net.spi.URLStreamHandlerProvider;
import java.nio.file.spi.FileSystemProvider;
import java.util.*;
import java.util.stream.*;

public class BootModules {
    static String sorted(Stream<?> values) { return values.map(String::valueOf).sorted().collect(Collectors.joining(",")); }
    static String nameOf(ClassLoader loader) { return loader == null ? "boot" : loader.getName(); }

    // Every look-up here goes through a table that was saved with its hashes.
    static String describe(Module module, ModuleLayer layer) {
        ModuleDescriptor descriptor = module.getDescriptor();
        ResolvedModule resolved = layer.configuration().findModule(module.getName()).orElseThrow();
        StringBuilder text = new StringBuilder(nameOf(module.getClassLoader()) + resolved.reference().location());
        text.append(sorted(resolved.reads().stream().map(ResolvedModule::name)));
        text.append(sorted(layer.modules().stream().filter(module::canRead)));
        for (String name : new TreeSet<>(module.getPackages())) {
            text.append(name).append(module.isExported(name)).append(module.isOpen(name));
            text.append(sorted(layer.modules().stream().filter(other -> module.isExported(name, other))));
        }
        for (ModuleDescriptor.Requires requires : new TreeSet<>(descriptor.requires())) {
            text.append(requires.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE));
            text.append(descriptor.requires().contains(requires));
        }
        return text + sorted(descriptor.provides().stream()) + sorted(descriptor.uses().stream());
    }

    public static void main(String[] args) throws Exception {
        ModuleLayer layer = ModuleLayer.boot();
        for (String name : sorted(layer.modules().stream().map(Module::getName)).split(",")) {
            if (name.matches("java.(base|sql|desktop)|jdk.(compiler|zipfs|unsupported)"))
                System.out.println(name + " " + describe(layer.findModule(name).orElseThrow(), layer).hashCode());
        }
        System.out.println(sorted(layer.modules().stream().map(module -> module + " in " + nameOf(module.getClassLoader()))));

        System.out.println(layer.parents().get(0) == ModuleLayer.empty());
        System.out.println(layer.configuration().parents().get(0) == Configuration.empty());
        System.out.println(Object.class.getModule() == layer.findModule("java.base").orElseThrow());
        System.out.println(Object.class.getModule().getName() == "java.base");
        System.out.println(int[].class.getModule() + " " + java.sql.Date.class.getModule());

        ClassLoader app = ClassLoader.getSystemClassLoader();
        System.out.println(BootModules.class.getModule() == app.getUnnamedModule());
        System.out.println(app.getParent() == ClassLoader.getPlatformClassLoader());
        System.out.println(nameOf(Class.forName("com.sun.tools.javac.Main").getClassLoader()));
        System.out.println(app.getResource("java/sql/Date.class") + " " + (app.getResource("BootModules.class") != null));
        for (Class<?> service : List.of(FileSystemProvider.class, java.util.spi.ToolProvider.class, URLStreamHandlerProvider.class))
            System.out.println(sorted(ServiceLoader.load(service).stream().map(provider -> provider.type().getName())));
    }
}
