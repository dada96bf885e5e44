// Paints Swing's components, decodes through the toolkit, and draws on several threads while the heap is collected.
// packages: fonts-dejavu-core
// flags: -Djava.awt.headless=true -Djdk.net.hosts.file=/dev/null -Duser.home=.
// collect-flags: -XX:CollectEvery=20000
import java.awt.*;
import java.awt.geom.Ellipse2D;
import java.awt.image.*;
import java.io.*;
import java.util.*;
import java.util.List;
import java.util.concurrent.*;
import javax.imageio.ImageIO;
import javax.swing.*;

public class Desktop {
    static volatile Object garbage;

    static int digest(BufferedImage image) {
        return Arrays.hashCode(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()));
    }

    // It is small enough for collections to move.
    static BufferedImage picture(int type) {
        BufferedImage image = new BufferedImage(64, 48, type);
        Graphics2D g = image.createGraphics();
        g.setPaint(new GradientPaint(0, 0, Color.YELLOW, 64, 48, Color.BLUE));
        g.fillRect(0, 0, 64, 48);
        g.setClip(new Ellipse2D.Double(2, 2, 60, 44));
        g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        g.setColor(new Color(200, 0, 0, 128));
        g.fillOval(10, 5, 50, 30);
        g.setFont(new Font("DejaVu Sans", Font.BOLD, 14));
        g.drawString("Demi", 8, 30);
        g.rotate(0.3);
        g.drawImage(image.getSubimage(0, 0, 8, 8), 30, 20, 20, 12, null);
        g.dispose();
        return image;
    }

    static byte[] encode(BufferedImage image, String format) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        if (!ImageIO.write(image, format, bytes)) throw new IOException("no writer for " + format);
        return bytes.toByteArray();
    }

    static int throughFile(BufferedImage image, String format) throws IOException {
        return digest(ImageIO.read(new ByteArrayInputStream(encode(image, format))));
    }

    static void formats() throws IOException {
        BufferedImage image = picture(BufferedImage.TYPE_INT_RGB);
        for (String format : List.of("bmp", "gif", "jpeg", "png", "tiff")) System.out.println(format + " " + throughFile(image, format));
        System.out.println("wbmp " + throughFile(picture(BufferedImage.TYPE_BYTE_BINARY), "wbmp"));
        for (String format : List.of("gif", "jpeg", "png")) {
            ImageIcon icon = new ImageIcon(encode(image, format));
            BufferedImage copy = new BufferedImage(icon.getIconWidth(), icon.getIconHeight(), BufferedImage.TYPE_INT_RGB);
            icon.paintIcon(null, copy.getGraphics(), 0, 0);
            System.out.println("toolkit's " + format + " " + digest(copy));
        }
    }

    static void swing() {
        JPanel panel = new JPanel(new GridLayout(0, 1));
        panel.add(new JButton("Button"));
        panel.add(new JLabel("<html>Some <b>bold</b> text"));
        panel.add(new JTable(new Object[][] {{1, "one"}, {2, "two"}}, new Object[] {"number", "name"}));
        panel.setSize(200, 120);
        panel.doLayout();
        BufferedImage image = new BufferedImage(200, 120, BufferedImage.TYPE_INT_ARGB);
        panel.paint(image.getGraphics());
        System.out.println("swing " + digest(image));
        try {
            new JFrame();
        } catch (HeadlessException e) {
            System.out.println(e);
        }
    }

    static void threads() throws Exception {
        Callable<Integer> job = () -> {
            garbage = new byte[100_000];
            BufferedImage blurred = new ConvolveOp(new Kernel(2, 1, new float[] {0.5f, 0.5f})).filter(picture(BufferedImage.TYPE_3BYTE_BGR), null);
            return digest(picture(BufferedImage.TYPE_BYTE_INDEXED)) + throughFile(new ColorConvertOp(null).filter(blurred, picture(BufferedImage.TYPE_BYTE_GRAY)), "jpeg");
        };
        Set<Integer> digests = new HashSet<>();
        ExecutorService pool = Executors.newFixedThreadPool(4);
        for (Future<Integer> digest : pool.invokeAll(Collections.nCopies(40, job))) digests.add(digest.get());
        pool.shutdown();
        System.out.println("threads " + digests);
    }

    public static void main(String[] args) throws Exception {
        formats();
        SwingUtilities.invokeAndWait(Desktop::swing);
        threads();
    }
}
