// Starts the machine's own Firefox, whose path `./dev` puts in STILLSO_TEST_FIREFOX, and drives it by WebDriver BiDi.
//
// Later releases of Playwright send commands that Firefox ESR 140 does not have, so this one has a release of its own.

import playwright from "playwright-firefox-esr";

/** The browser reaches only the tests' servers: it looks up no name, and reports and updates nothing. */
const OFFLINE = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "toolkit.telemetry.enabled": false,
  "toolkit.telemetry.unified": false,
};

export function launchFirefox() {
  const executablePath = process.env.STILLSO_TEST_FIREFOX ?? "/usr/bin/firefox-esr";
  return playwright._bidiFirefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs: OFFLINE });
}
