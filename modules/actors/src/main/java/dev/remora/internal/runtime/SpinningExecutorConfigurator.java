package dev.remora.internal.runtime;

import com.typesafe.config.Config;
import dev.remora.internal.config.Settings;
import java.util.concurrent.ThreadFactory;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;
import org.apache.pekko.dispatch.MonitorableThreadFactory;

/** Lets a Pekko dispatcher run on a {@link SpinningExecutor}. */
public final class SpinningExecutorConfigurator extends ExecutorServiceConfigurator {
  private final Settings settings;

  /** Called by Pekko. */
  public SpinningExecutorConfigurator(Config dispatcher, DispatcherPrerequisites prerequisites) {
    super(dispatcher, prerequisites);
    settings = Settings.from(prerequisites.settings().config());
  }

  @Override
  public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
    ThreadFactory named =
        threads instanceof MonitorableThreadFactory pekko
            ? pekko.withName(pekko.name() + "-" + id)
            : threads;
    return () -> SpinningExecutor.start(settings.threads(), settings.spin(), named);
  }
}
