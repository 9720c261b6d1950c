package dev.remora.internal.remoting;

import com.typesafe.config.Config;
import dev.remora.internal.runtime.SpinningExecutorConfigurator;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;

/** Lets the lanes' dispatcher run on a {@link BorrowingExecutor}. */
public final class LaneExecutorConfigurator extends ExecutorServiceConfigurator {
  private final SpinningExecutorConfigurator own;
  private final DispatcherPrerequisites prerequisites;

  /** Called by Pekko. */
  public LaneExecutorConfigurator(Config dispatcher, DispatcherPrerequisites prerequisites) {
    super(dispatcher, prerequisites);
    this.prerequisites = prerequisites;
    own = new SpinningExecutorConfigurator(dispatcher, prerequisites);
  }

  @Override
  public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
    ExecutorServiceFactory ownThreads = own.createExecutorServiceFactory(id, threads);
    return () -> {
      Executor lender = RemotingHook.systemWith(prerequisites.settings()).dispatcher();
      return new BorrowingExecutor(ownThreads.createExecutorService(), lender);
    };
  }
}
