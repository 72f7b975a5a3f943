import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;

/** The JDK's side of each difference in docs/student/java.md. Each is named after the test of ours. */
final class Differences {
    private static final Runnable NOTHING = () -> {};
    private static boolean hasFailed;

    public static void main(String[] args) {
        expect("new_workers_are_room", slowToWake(), "3 of 4 refused, with 4 workers idle");
        expect("first_thread_fails", noThread(), "accepted: 1 queued, 0 threads");
        expect("unreachable_max", unreachableMax(), "max 4 accepted; 20 tasks get 1 thread");
        expect("zero_core_timeout", zeroCoreTimeout(), "IllegalArgumentException");
        expect("full_and_closed", afterShutdown(), "lost with no error under 3 of 4 policies");
        expect("shutdown_now_drops", stopNow(), "1 returned; the running task is interrupted");
        expect("bad_policies", oldestOfNone(), "StackOverflowError");
        expect("dropped_call_is_cancelled", discardedFuture(), "terminated, and the future is not done");
        expect("cancel_a_running_call", cancelRunning(), "cancel is true; done, but still running");
        expect("cancel_frees_the_place", cancelQueued(), "1 queued");
        expect("trickle_lets_pool_shrink", trickle(), "4 threads");
        expect("lower_core", lowerCore(), "2 threads, and 1 after another keep-alive");
        System.exit(hasFailed ? 1 : 0);
    }

    private static void expect(String name, String seen, String expected) {
        if (seen.equals(expected)) {
            System.out.printf("  %-26s %s%n", name, seen);
        } else {
            System.out.printf("FAIL %s%n  expected: %s%n  got:      %s%n", name, expected, seen);
            hasFailed = true;
        }
    }

    private static Player player(
            int core, int max, String queue, String policy, String... actions) {
        Player player = new Player(List.of("core " + core, "max " + max, "queue " + queue,
                "keep-alive 10s", "core-timeout off", "policy " + policy));
        List.of(actions).forEach(player::play);
        return player;
    }

    private static ThreadPoolExecutor single(int keepAlive) {
        return new ThreadPoolExecutor(1, 1, keepAlive, SECONDS, new LinkedBlockingQueue<>());
    }

    private static String thrownBy(Runnable attempt) {
        try {
            attempt.run();
            return "nothing thrown";
        } catch (RuntimeException | StackOverflowError thrown) {
            return thrown.getClass().getSimpleName();
        }
    }

    /** The workers get no processor until all four submits are over. */
    @SuppressWarnings("serial")
    private static String slowToWake() {
        CompletableFuture<Void> awake = new CompletableFuture<>();
        BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>(1) {
            @Override
            public Runnable take() throws InterruptedException {
                awake.join();
                return super.take();
            }
        };
        ThreadPoolExecutor pool = new ThreadPoolExecutor(4, 4, 10, SECONDS, queue);
        pool.prestartAllCoreThreads();
        int refused = 0;
        for (int i = 0; i < 4; i++) {
            try {
                pool.execute(NOTHING);
            } catch (RejectedExecutionException refusal) {
                refused++;
            }
        }
        awake.complete(null);
        return refused + " of 4 refused, with " + pool.getPoolSize() + " workers idle";
    }

    private static String noThread() {
        ThreadPoolExecutor pool = single(10);
        pool.setThreadFactory(body -> null);
        pool.execute(NOTHING);
        return "accepted: " + pool.getQueue().size() + " queued, "
                + pool.getPoolSize() + " threads";
    }

    private static String unreachableMax() {
        Player player = player(1, 4, "unbounded", "abort");
        for (int i = 1; i <= 20; i++) {
            player.play("submit " + i);
        }
        return "max 4 accepted; 20 tasks get " + player.pool.getPoolSize() + " thread";
    }

    private static String zeroCoreTimeout() {
        return thrownBy(() -> single(0).allowCoreThreadTimeOut(true));
    }

    private static String afterShutdown() {
        long lost = List.of("abort", "caller-runs", "discard", "discard-oldest").stream()
                .map(policy -> player(1, 1, "1", policy, "shutdown", "submit A"))
                .filter(player -> player.named("A").fate.equals("dropped"))
                .count();
        return "lost with no error under " + lost + " of 4 policies";
    }

    private static String stopNow() {
        ThreadPoolExecutor pool = single(10);
        CompletableFuture<String> ending = new CompletableFuture<>();
        pool.execute(() -> {
            try {
                SECONDS.sleep(60);
                ending.complete("left alone");
            } catch (InterruptedException interrupt) {
                ending.complete("interrupted");
            }
        });
        pool.execute(NOTHING);
        return pool.shutdownNow().size() + " returned; the running task is " + ending.join();
    }

    private static String oldestOfNone() {
        Player player = player(1, 1, "hand-off", "discard-oldest", "submit A");
        return thrownBy(() -> player.pool.execute(NOTHING));
    }

    private static String discardedFuture() {
        Player player = player(1, 1, "hand-off", "discard", "submit A");
        Future<?> future = player.pool.submit(NOTHING);
        player.play("finish A");
        player.play("shutdown");
        return (player.pool.isTerminated() ? "terminated" : "running")
                + ", and the future is " + (future.isDone() ? "done" : "not done");
    }

    private static String cancelRunning() {
        Player.Task task = player(1, 1, "1", "abort", "call A").named("A");
        return "cancel is " + task.future.cancel(false)
                + (task.future.isDone() ? "; done" : "; not done") + ", but still " + task.fate;
    }

    private static String cancelQueued() {
        Player player = player(1, 1, "1", "abort", "call A", "call B");
        player.named("B").future.cancel(false);
        return player.pool.getQueue().size() + " queued";
    }

    /** A burst, and then one short task every 2 s for 40 s. */
    private static String trickle() {
        Player player = player(1, 4, "1", "abort");
        List<String> actions = new ArrayList<>();
        List.of("submit ", "finish ").forEach(verb ->
                List.of("A", "B", "C", "D", "E").forEach(name -> actions.add(verb + name)));
        for (int i = 1; i <= 20; i++) {
            actions.addAll(List.of("wait 2s", "submit " + i, "finish " + i));
        }
        actions.forEach(player::play);
        return player.pool.getPoolSize() + " threads";
    }

    private static String lowerCore() {
        Player player = player(2, 2, "1", "abort", "prestart", "wait 1h", "resize core 1 max 2");
        int atOnce = player.pool.getPoolSize();
        player.play("wait 10s");
        return atOnce + " threads, and " + player.pool.getPoolSize() + " after another keep-alive";
    }
}
