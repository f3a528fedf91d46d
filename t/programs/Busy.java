// Prints a line once the main thread is in `busy` and another is asleep in `idle`. Both stay there.
public class Busy {
    static volatile long count;

    static void idle() {
        try {
            Thread.sleep(600_000);
        } catch (InterruptedException interruption) {
            throw new IllegalStateException(interruption);
        }
    }

    static void busy() {
        System.out.println("ready");
        while (true) count++;
    }

    public static void main(String[] arguments) {
        Thread sleeper = new Thread(Busy::idle);
        sleeper.start();
        while (sleeper.getState() != Thread.State.TIMED_WAITING) Thread.yield();
        busy();
    }
}
