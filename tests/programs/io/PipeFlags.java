// flags: --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
// modes: default
import java.lang.reflect.Method;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

// A child that C code starts on one end of a pipe shares that end's O_NONBLOCK.
public class PipeFlags {
  static boolean blocksInSystem(SelectableChannel end) throws Exception {
    Method number = end.getClass().getMethod("getFDVal");
    number.setAccessible(true);
    String flags = Files.readAllLines(Path.of("/proc/self/fdinfo/" + number.invoke(end))).get(1);
    return (Integer.parseInt(flags.split("\\s+")[1], 8) & 04000) == 0;
  }

  public static void main(String[] arguments) throws Exception {
    Pipe pipe = Pipe.open();
    for (SelectableChannel end : List.of(pipe.source(), pipe.sink())) {
      System.out.println(blocksInSystem(end));
      System.out.println(blocksInSystem(end.configureBlocking(false)));
      System.out.println(blocksInSystem(end.configureBlocking(true)));
    }
  }
}
