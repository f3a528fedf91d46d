import java.nio.file.Path;
import jdk.jfr.Recording;

// LateFlight FILE MEGABYTES: allocates so much, and only then records its next 200 megabytes.
public class LateFlight {
    static volatile Object kept;

    static void allocate(int megabytes) {
        for (int i = 0; i < megabytes * 1000; i++) kept = new byte[1000];
    }

    public static void main(String[] arguments) throws Exception {
        allocate(Integer.parseInt(arguments[1]));
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ObjectAllocationSample").with("throttle", "off");
            recording.start();
            allocate(200);
            recording.dump(Path.of(arguments[0]));
        }
    }
}
