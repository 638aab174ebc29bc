import java.lang.reflect.Method;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** Prints what each public method gives, for comparison with the result of running its lowered form. */
public class Arithmetic {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (Method method : Arithmetic.class.getDeclaredMethods()) {
            if (method.getModifiers() == 9 && !method.getName().equals("main")) {
                for (int input = -2; input < 6; input++) {
                    System.out.println(method.getName() + " " + input + " " + method.invoke(null, input));
                }
            }
        }
    }

    static long mix(long a, int b, long c) {
        return a * 10_000 + b * 100 + c;
    }

    public static long oldValuesStayOnTheStack(int n) {
        return mix(n++, n, n = 7) + n;
    }

    public static int swapsThroughTheStack(int n) {
        int other = 3;
        n = other + (other = n) * 0;
        return n * 100 + other;
    }

    public static long chainedAssignment(int n) {
        long a;
        long b;
        long c = a = b = n + 1;
        b++;
        return mix(a, (int) b, c);
    }

    public static long conditionalsAmongArguments(int n) {
        return mix(n, n > 2 ? n++ : -n, n != 0 && n < 4 || n == 5 ? 1L : n);
    }

    public static long loopInsideAnExpression(int n) {
        return n + (long) switch (n) {
            case 1, 2 -> 5;
            default -> {
                while (n < 20) {
                    n += 7;
                }
                yield n;
            }
        };
    }

    public static int loopAtTheStart(int n) {
        do {
            n += 3;
        } while (n <= 9);
        return n;
    }

    public static int switches(int n) {
        switch (Integer.MAX_VALUE - n) {
            case Integer.MAX_VALUE - 2: n += 10;
            case Integer.MAX_VALUE - 1: n += 100; break;
            case Integer.MAX_VALUE: return -1;
            default:
        }
        return switch (n) { case -2 -> 1; case 101 -> 2; case 100_000 -> 3; default -> n; };
    }

    public static long operators(int n) {
        long wide = (long) n << 40 | 5;
        return (wide >>> 3 ^ wide >> 1) % 1000 + (n >>> 28 & 6) / 2 - (byte) (n * 100) + (char) n + (int) (n / 2.0 * 3);
    }

    public static int protectedCode(int n) {
        try {
            if (n > 3) {
                return n;
            }
            n *= 2;
        } catch (IllegalStateException e) {
            n = 0;
        } finally {
            n += 1;
        }
        return n;
    }

    public static String concatenation(int n) {
        return "a" + n + '\u0001' + (char) ('c' + n) + (n > 0) + (long) n;
    }

    public static long lambdas(int n) {
        long captured = n * 2L;
        IntBinaryOperator capturing = (a, b) -> (int) mix(captured, a, b);
        IntUnaryOperator reference = Arithmetic::loopAtTheStart;
        return capturing.applyAsInt(reference.applyAsInt(n), 4);
    }
}
