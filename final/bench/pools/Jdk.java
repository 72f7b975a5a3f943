// The JDK's ThreadPoolExecutor, under the workloads of ../workloads.c.
//
//     java Jdk linked|array WORKLOAD MILLISECONDS WORKERS NUMBER

import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

public final class Jdk {
    static final int MOST_OUTSTANDING = 8192;
    static final int BATCHES_OUTSTANDING = 4;
    static final int WARM_UPS = 7;

    static final LongAdder ranSum = new LongAdder();
    static final LongAdder expectedSum = new LongAdder();
    static ThreadPoolExecutor pool;
    static int workers;
    static long sampleNs;
    static long workSteps;
    static long sink;
    static volatile long startedAt;

    static void work(long steps) {
        long x = 1;
        for (long i = 0; i < steps; i++)
            x = x * x + 1;
        if (x == 0) // never, but the compiler cannot know
            sink++;
    }

    static void submitWork(long number, Semaphore toPost) {
        pool.execute(() -> {
            work(workSteps);
            if (toPost != null)
                toPost.release();
            ranSum.add(number);
        });
    }

    /** The tasks of one submitter are numbered from 1 to count. */
    static void expect(long count) {
        expectedSum.add(count * (count + 1) / 2);
    }

    static void awaitAllTasks() {
        long giveUpAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        while (ranSum.sum() < expectedSum.sum() && System.nanoTime() < giveUpAt)
            Thread.yield();
        if (ranSum.sum() != expectedSum.sum()) {
            System.err.println("the check that every task ran once failed");
            System.exit(1);
        }
    }

    static long submitBatches(long batchSize) {
        Semaphore batchDone = new Semaphore(0);
        long end = System.nanoTime() + sampleNs;
        long tasks = 0;
        int outstanding = 0;
        do {
            for (long i = 1; i <= batchSize; i++)
                submitWork(++tasks, i == batchSize ? batchDone : null);
            if (++outstanding == BATCHES_OUTSTANDING) {
                batchDone.acquireUninterruptibly();
                outstanding--;
            }
        } while (System.nanoTime() < end);
        batchDone.acquireUninterruptibly(outstanding);
        expect(tasks);
        return tasks;
    }

    static double stream(long submitterCount) throws InterruptedException {
        long batchSize = MOST_OUTSTANDING / BATCHES_OUTSTANDING / submitterCount;
        LongAdder tasks = new LongAdder();
        Thread[] submitters = new Thread[(int) submitterCount];
        long start = System.nanoTime();
        for (int i = 0; i < submitterCount; i++) {
            submitters[i] = new Thread(() -> tasks.add(submitBatches(batchSize)));
            submitters[i].start();
        }
        for (Thread submitter : submitters)
            submitter.join();
        awaitAllTasks();
        return (double) (System.nanoTime() - start) / tasks.sum();
    }

    static double median(long[] values, int count) {
        Arrays.sort(values, 0, count);
        return values[count / 2];
    }

    static double serialNs(long tasks) {
        long[] times = new long[21];
        for (int turn = 0; turn < times.length; turn++) {
            long start = System.nanoTime();
            for (long i = 0; i < tasks; i++)
                work(workSteps);
            times[turn] = System.nanoTime() - start;
        }
        return median(times, times.length) / tasks;
    }

    static double efficiency(long taskNs) throws InterruptedException {
        workSteps = 100000;
        workSteps = (long) (workSteps * taskNs / serialNs(1));
        double idealNs = serialNs(1000000 / taskNs) / workers;
        return 100 * idealNs / stream(1);
    }

    static double bursts(long size) {
        Semaphore burstDone = new Semaphore(0);
        AtomicLong left = new AtomicLong();
        long start = System.nanoTime();
        long tasks = 0;
        do {
            left.set(size);
            for (long i = 0; i < size; i++) {
                long number = ++tasks;
                pool.execute(() -> {
                    if (left.decrementAndGet() == 0)
                        burstDone.release();
                    ranSum.add(number);
                });
            }
            burstDone.acquireUninterruptibly();
        } while (System.nanoTime() < start + sampleNs);
        expect(tasks);
        return (double) (System.nanoTime() - start) / tasks;
    }

    static double startDelay(long pauseUs) {
        long[] delays = new long[1000000];
        int count = 0;
        long end = System.nanoTime() + sampleNs;
        do {
            if (pauseUs > 0)
                LockSupport.parkNanos(pauseUs * 1000);
            long number = count + 1;
            startedAt = 0;
            long submittedAt = System.nanoTime();
            pool.execute(() -> {
                startedAt = System.nanoTime();
                ranSum.add(number);
            });
            while (startedAt == 0)
                continue;
            delays[count++] = startedAt - submittedAt;
        } while (count < delays.length && System.nanoTime() < end);
        expect(count);
        return median(delays, count);
    }

    static double measure(String workload, long number) throws InterruptedException {
        switch (workload) {
        case "stream":
            return stream(number);
        case "efficiency":
            return efficiency(number);
        case "bursts":
            return bursts(number);
        case "start":
            return startDelay(number);
        default:
            throw new IllegalArgumentException("no workload is called " + workload);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        sampleNs = TimeUnit.MILLISECONDS.toNanos(Long.parseLong(args[2]));
        workers = Integer.parseInt(args[3]);
        BlockingQueue<Runnable> queue = args[0].equals("array")
            ? new ArrayBlockingQueue<>(2 * MOST_OUTSTANDING)
            : new LinkedBlockingQueue<>();
        pool = new ThreadPoolExecutor(workers, workers, 0, TimeUnit.SECONDS, queue);
        pool.prestartAllCoreThreads();

        // Only the last result counts. The runs before it let the compiler finish.
        double result = 0;
        for (int run = 0; run <= WARM_UPS; run++) {
            result = measure(args[1], Long.parseLong(args[4]));
            awaitAllTasks();
        }
        System.out.println(result);
        System.exit(0);
    }
}
