import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

// Flight FILE MILLISECONDS: records itself in several chunks. For about that long it computes and
// allocates at many depths. It also parks, and commits events of its own, one of them too deep.
public class Flight {
    @Name("bakery.Order")
    static class Order extends Event {
        float share = 0.5f;
        String item = "cr\u00eape \ud83e\udd5e with plenty of sugar";
        int change = -3;
    }

    static volatile Object kept;
    static long sink;

    static void knead() {
        for (int i = 0; i < 20000; i++) sink = sink * 31 + i;
        kept = new byte[4000];
    }

    static void descend(int depth, Runnable work) {
        if (depth == 0) work.run();
        else descend(depth - 1, work);
    }

    static void \ud835\udc9cr\u00f4me() {
        new Order().commit();
    }

    static void shift(long milliseconds) {
        long end = System.nanoTime() + milliseconds * 1000000;
        for (int i = 0; System.nanoTime() < end; i++) descend(i % 20, Flight::knead);
        LockSupport.parkNanos(30000000);
        \ud835\udc9cr\u00f4me();
        descend(100, () -> new Order().commit());
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
            recording.start();
            shift(Long.parseLong(arguments[1]) / 2);
            // The start and the end of another recording each begin a new chunk.
            try (Recording other = new Recording()) {
                other.start();
            }
            shift(Long.parseLong(arguments[1]) / 2);
            recording.stop();
            recording.dump(Path.of(arguments[0]));
        }
    }
}
