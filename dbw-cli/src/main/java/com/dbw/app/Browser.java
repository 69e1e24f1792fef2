package com.dbw.app;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/**
 * Opens an address through the system's own command. AWT's Desktop would put an icon in the Dock,
 * and a headless Java lacks it.
 */
final class Browser {
  private static final String FAILED = "Could not open a browser. Open the address yourself.";

  private Browser() {}

  static void open(URI address, Console console) {
    List<String> command = new ArrayList<>(opener());
    command.add(address.toString());
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(Redirect.DISCARD)
              .start();
      process.getOutputStream().close();
      var unused =
          process
              .onExit()
              .thenAccept(
                  ended -> {
                    if (ended.exitValue() != 0) {
                      console.tell(FAILED);
                    }
                  });
    } catch (IOException e) {
      console.tell(FAILED);
    }
  }

  private static List<String> opener() {
    String chosen = System.getenv().getOrDefault("BROWSER", "");
    String system = System.getProperty("os.name");
    if (!chosen.isEmpty()) {
      return List.of(chosen);
    } else if (system.startsWith("Windows")) {
      return List.of("rundll32", "url.dll,FileProtocolHandler");
    }
    return List.of(system.startsWith("Mac") ? "open" : "xdg-open");
  }
}
