package depot;

import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Stock {
    private static final ReadWriteLock LOCK = new ReentrantReadWriteLock();
    private static int count;

    public static int add() {
        LOCK.writeLock().lock();
        try {
            return ++count;
        } finally {
            LOCK.writeLock().unlock();
        }
    }

    public static void reset() {
        LOCK.writeLock().lock();
        try {
            count = Shelf.FIRST;
        } finally {
            LOCK.writeLock().unlock();
        }
    }

    public static int getCount() {
        LOCK.readLock().lock();
        try {
            return count;
        } finally {
            LOCK.readLock().unlock();
        }
    }

    public static int countSinceLabel() {
        LOCK.readLock().lock();
        try {
            return count - Label.FIRST;
        } finally {
            LOCK.readLock().unlock();
        }
    }
}
