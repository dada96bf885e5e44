import java.awt.*;
import java.awt.color.*;
import java.awt.event.*;
import java.awt.font.*;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.util.Arrays;
import java.util.concurrent.Callable;
import javax.imageio.*;

/** The guest of drawing_host.c. */
public class Drawing {
    static BufferedImage blank() { return new BufferedImage(80, 40, BufferedImage.TYPE_INT_RGB); }

    static BufferedImage throughFile(BufferedImage image, String format) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ImageIO.write(image, format, bytes);
        return ImageIO.read(new ByteArrayInputStream(bytes.toByteArray()));
    }

    // Uses each of the libraries, and has two of them call back into the VM with an error.
    static int digest() throws IOException {
        BufferedImage image = blank();
        Graphics2D g = image.createGraphics();
        g.fillOval(0, 0, 30, 30);
        new TextLayout("office \u0644\u0627", new Font("DejaVu Sans", Font.PLAIN, 16), g.getFontRenderContext()).draw(g, 10, 30);
        image = new ConvolveOp(new Kernel(2, 1, new float[] {0.5f, 0.5f})).filter(image, null);
        image = new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_PYCC), null).filter(image, blank());
        try {
            ICC_Profile.getInstance(Arrays.copyOf(ICC_Profile.getInstance(ColorSpace.CS_sRGB).getData(), 128));
            throw new AssertionError("a profile without tags");
        } catch (IllegalArgumentException | CMMException expected) {}
        try {
            ImageIO.read(new ByteArrayInputStream(new byte[] {-1, -40, -1, -64, 0, 2, -1, -39}));
            throw new AssertionError("a picture without pixels");
        } catch (IIOException expected) {}
        return Arrays.hashCode(throughFile(image, "jpeg").getRGB(0, 0, 80, 40, null, 0, 80));
    }

    static void draw() throws IOException { System.out.println("drew " + digest()); }

    static void drawForever() throws IOException {
        for (;;) digest();
    }

    static void drawInBackground() throws IOException {
        digest();
        Thread thread = new Thread(() -> {
            try {
                for (BufferedImage large = new BufferedImage(800, 800, BufferedImage.TYPE_INT_RGB);;) throughFile(large, "jpeg");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    static void values() throws IOException {
        System.out.println(new Color(1, 2, 3).brighter() + " " + new Rectangle(new Point(1, 2), new Dimension(3, 4)) + " " + new Insets(1, 2, 3, 4));
        System.out.println(Font.decode("Serif-BOLD-9").deriveFont(20f).getSize() + " " + Cursor.getDefaultCursor().getType());
        System.out.println(new Area(new BasicStroke(2).createStrokedShape(new Line2D.Float(0, 0, 9, 0))).getBounds());
        System.out.println(new ActionEvent("source", ActionEvent.ACTION_PERFORMED, "go").getActionCommand() + " " + KeyEvent.getKeyText(KeyEvent.VK_F1));
        for (int type = BufferedImage.TYPE_INT_RGB; type <= BufferedImage.TYPE_BYTE_INDEXED; type++) {
            BufferedImage image = new BufferedImage(4, 4, type);
            image.setRGB(1, 2, 0xffc08040);
            System.out.println(Integer.toHexString(throughFile(image, "png").getRGB(1, 2)));
        }
    }

    static void refusals() {
        for (Callable<?> job : Arrays.<Callable<?>>asList(
                 () -> blank().createGraphics(), () -> new Font("Serif", 0, 9).getStringBounds("a", new FontRenderContext(null, true, true)),
                 () -> throughFile(blank(), "jpeg"), () -> ColorSpace.getInstance(ColorSpace.CS_sRGB).toCIEXYZ(new float[3]),
                 () -> new ConvolveOp(new Kernel(1, 1, new float[1])).filter(blank(), blank()), com.sun.security.auth.module.UnixSystem::new)) {
            try {
                System.out.println(job.call());
            } catch (Throwable e) {
                while (e.getCause() != null) e = e.getCause();
                System.out.println(e);
            }
        }
    }

    public static void main(String[] args) throws Exception { Drawing.class.getDeclaredMethod(args[0]).invoke(null); }
}
