// spinA does three times the work of spinB.
public class Spin {
    static int spinA(int seed) {
        for (int i = 0; i < 3000000; i++) seed = (seed * 31 + i) ^ (seed >>> 3);
        return seed;
    }

    static int spinB(int seed) {
        for (int i = 0; i < 1000000; i++) seed = (seed * 31 + i) ^ (seed >>> 3);
        return seed;
    }

    public static void main(String[] arguments) {
        int seed = 1;
        for (int round = 0; round < 300; round++) seed = spinB(spinA(seed));
        System.out.println(seed);
    }
}
