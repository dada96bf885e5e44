// What `./dev run` shows: a method that climbs to level 4, a class that breaks what the compiler assumed,
// and enough garbage for some collections. The code cache's report follows at exit.
public class Tour {
    interface Shape {
        double area();
    }

    record Square(double side) implements Shape {
        public double area() { return side * side; }
    }

    record Circle(double radius) implements Shape {
        public double area() { return Math.PI * radius * radius; }
    }

    static double totalArea(Shape[] shapes) {
        double total = 0;
        for (Shape shape : shapes) total += shape.area();
        return total;
    }

    // Each step replaces a shape, so that most die young and some have to be copied.
    static long churn(Shape[][] drawings, int steps, boolean withCircles) {
        double total = 0;
        for (int step = 0; step < steps; step++) {
            Shape[] drawing = drawings[step % drawings.length];
            int size = 1 + step % 7;
            drawing[step % drawing.length] = withCircles ? circle(size) : new Square(size);
            total += totalArea(drawing);
        }
        return Math.round(total);
    }

    static Shape circle(int radius) { return new Circle(radius); }

    public static void main(String[] args) {
        Shape[][] drawings = new Shape[1001][16];
        for (Shape[] drawing : drawings) java.util.Arrays.fill(drawing, new Square(1));

        System.out.println("1. Only squares exist, so level 4 inlines Square.area into totalArea.");
        System.out.println("   Total area: " + churn(drawings, 3_000_000, false));

        System.out.println("2. The first circle makes that code wrong: it is deoptimized and compiled again.");
        System.out.println("   Total area: " + churn(drawings, 1_000_000, true));

        System.out.println("3. A full collection.");
        System.gc();
    }
}
