public class Greeter {
    static String greet(String name) {
        return "Hello, " + name + ", from Java " + Runtime.version().feature();
    }
}
