package dev.remora.internal.endpoint.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.remora.internal.endpoint.HostPort;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Serves {@code /metrics}, {@code /health} and {@code /ready}. */
final class Routes implements AutoCloseable {
  private static final String PLAIN = "text/plain; charset=utf-8";

  private final HttpServer server;

  /** Takes the port, and answers nothing yet. */
  Routes(String host, int port) throws IOException {
    // Without it, a request that is never finished keeps its connection for ever.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    server = HttpServer.create(new InetSocketAddress(HostPort.resolve(host), port), 0);
  }

  int port() {
    return server.getAddress().getPort();
  }

  void serve(Supplier<String> metrics, BooleanSupplier ready) {
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            route(exchange, metrics, ready);
          }
        });
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private static void route(HttpExchange exchange, Supplier<String> metrics, BooleanSupplier ready)
      throws IOException {
    if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      exchange.getResponseHeaders().set("Allow", "GET, HEAD");
      send(exchange, 405, PLAIN, "only GET and HEAD are served\n");
      return;
    }
    switch (exchange.getRequestURI().getPath()) {
      case "/metrics" ->
          send(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", metrics.get());
      case "/health" -> send(exchange, 200, PLAIN, "ok\n");
      case "/ready" -> {
        boolean is = ready.getAsBoolean();
        send(
            exchange,
            is ? 200 : 503,
            PLAIN,
            is ? "ready\n" : "joining, leaving or cut off from the cluster\n");
      }
      default -> send(exchange, 404, PLAIN, "the routes are /metrics, /health and /ready\n");
    }
  }

  private static void send(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : text.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
  }
}
