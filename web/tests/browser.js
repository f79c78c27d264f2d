/** Headless Chromium, and a server on the loopback address. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";
import { preview } from "vite";

function onPath(...names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return paths.find(existsSync);
}

/** Serves a built folder, and starts a browser. */
export async function serve(folder) {
  const options = { configFile: false, root: folder, logLevel: "silent", appType: "mpa", build: { outDir: "." } };
  const server = await preview({ ...options, preview: { host: "127.0.0.1", port: 0 } });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium", "google-chrome"),
    args: ["--disable-quic", "--enable-unsafe-swiftshader"],
  });
  const address = server.resolvedUrls.local[0];

  /** Opens it. `faults` collects errors, and requests to any other host. */
  async function open(viewport = { width: 1200, height: 760 }) {
    const page = await browser.newPage({ viewport });
    const faults = [];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      const url = request.url().replace(/^blob:/, "");
      if (!url.startsWith(address) && !url.startsWith("data:")) faults.push(url);
    });
    await page.goto(address);
    return { page, faults };
  }
  return { open, close: () => Promise.all([browser.close(), server.close()]) };
}
