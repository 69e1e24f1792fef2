package com.dbw.postgres.internal.connection;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.util.Properties;
import javax.net.SocketFactory;
import org.newsclub.net.unix.AFUNIXSocket;
import org.newsclub.net.unix.AFUNIXSocketAddress;

/**
 * Makes sockets that connect where a {@link Route} leads, whatever host the driver names. The
 * driver creates it by name, asks for an unconnected socket, and connects that.
 */
public final class RoutingSocketFactory extends SocketFactory {
  static final String SOCKET = "dbw.socket";

  private final Properties parameters;

  public RoutingSocketFactory(Properties parameters) {
    this.parameters = parameters;
  }

  /** Returns the parameter that holds a host's address. */
  static String addressOf(Host host) {
    return "dbw.hostaddr." + host;
  }

  @Override
  public Socket createSocket() throws IOException {
    String socket = parameters.getProperty(SOCKET);
    if (socket != null) {
      return AFUNIXSocket.connectTo(AFUNIXSocketAddress.of(Path.of(socket)));
    }
    return new Socket() {
      @Override
      public void connect(SocketAddress named, int timeout) throws IOException {
        InetSocketAddress host = (InetSocketAddress) named;
        String address =
            parameters.getProperty(addressOf(new Host(host.getHostString(), host.getPort())));
        super.connect(
            address == null ? named : new InetSocketAddress(address, host.getPort()), timeout);
      }
    };
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw notCalledByTheDriver();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort) {
    throw notCalledByTheDriver();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw notCalledByTheDriver();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    throw notCalledByTheDriver();
  }

  private static UnsupportedOperationException notCalledByTheDriver() {
    return new UnsupportedOperationException("Only unconnected sockets are made here.");
  }
}
