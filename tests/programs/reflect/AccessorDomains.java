// A reflective call does not put the protection domain of the interface that declares the method on the stack.
// jdk: 17-21
// flags: -Djava.security.manager=allow
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.security.Permission;
import java.security.Permissions;
import java.security.Policy;
import java.security.ProtectionDomain;

@SuppressWarnings("removal")
public class AccessorDomains extends ClassLoader {
    public interface Plug { Object get(); }

    static final ProtectionDomain POWERLESS = new ProtectionDomain(null, new Permissions());

    public static void main(String[] args) throws Exception {
        byte[] bytes = AccessorDomains.class.getResourceAsStream("AccessorDomains$Plug.class").readAllBytes();
        AccessorDomains loader = new AccessorDomains();
        Class<?> plug = loader.defineClass(null, bytes, 0, bytes.length, POWERLESS);
        Object trusted = Proxy.newProxyInstance(loader, new Class<?>[] {plug}, (self, method, arguments) -> System.getProperty("user.home") != null);
        Method get = plug.getMethod("get");
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) { return true; }
        });
        System.setSecurityManager(new SecurityManager());
        System.out.println(get.invoke(trusted));
    }
}
