// A user with a folder of their own and a page. A test fails if the page throws, if it asks anything
// of another server, or if a viewer does not end cleanly.
import { expect, type Locator, type Page, test as base } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathOf, type Server, startViewer } from "./browser.ts";

export { expect };

/** The width of the rows' names, and the height of a lane. */
export const GUTTER = 168;
export const LANE = 16;

/** Rank 0 waits from 400 to 650 ns for a message that rank 1 sends behind "mesh". */
export const TWO_RANKS = `=3
  @0 0+main 100+solve 150..250:inner 400-solve 400..700:MPI_Recv/receive:1,0,0,0,64 700..900:solve 1000-main
  @1 0+main 50..650:mesh 650..660:MPI_Send/send:1,0,0,0,64 700..950:solve 980-main`;

export class User {
  readonly folder = mkdtempSync(join(tmpdir(), "tickwire-"));
  servers: Server[] = [];

  constructor(readonly page: Page) {}

  run(program: string, ...words: string[]): string {
    return execFileSync(program, words, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  write(name: string, content: string | Buffer): void {
    writeFileSync(join(this.folder, name), content);
  }

  bytes(name: string): Buffer {
    return readFileSync(join(this.folder, name));
  }

  read(name: string): string {
    return this.bytes(name).toString();
  }

  /** One of the build's test programs. */
  tool(name: string): string {
    return join(dirname(pathOf("tickwire")), "../tests", name);
  }

  /** Writes run.twt, as tests/support/plot.h says. */
  plot(text: string): void {
    this.write(
      "run.twt",
      execFileSync(this.tool("programs/plot"), { input: text.replace(/\s+/g, " "), maxBuffer: 1 << 28 }),
    );
  }

  async open(words = ["run.twt"], fragment = ""): Promise<Server> {
    const server = await startViewer(this.folder, words);
    this.servers.push(server);
    await this.page.goto(server.address + fragment);
    return server;
  }

  /** A page reloads when its trace is replaced, which would break off the way to the next page. */
  async leave(): Promise<void> {
    await this.page.goto("about:blank");
  }

  async kill(server: Server): Promise<void> {
    this.servers = this.servers.filter((each) => each !== server);
    await server.stop("SIGKILL");
  }

  get timeline(): Locator {
    return this.page.getByRole("application", { name: "Timeline" });
  }

  async settled(): Promise<void> {
    await expect(this.page.getByTestId("remark")).not.toContainText("Matching");
    await expect(this.timeline).toHaveAttribute("aria-busy", "false");
  }

  /** Opens a plot, and waits until all of it is drawn. */
  async view(plot: string, fragment = ""): Promise<Server> {
    if (this.servers.length > 0) await this.leave();
    this.plot(plot);
    const server = await this.open(["run.twt"], fragment);
    await this.settled();
    return server;
  }

  /** A key of the address. */
  key(name: string): string | null {
    return new URLSearchParams(new URL(this.page.url()).hash.slice(1)).get(name);
  }

  /** In nanoseconds, as the footer gives it. */
  async window(): Promise<[number, number]> {
    const units: Record<string, number> = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };
    const text = (await this.page.getByTestId("window").innerText()).replaceAll("\u202f", "");
    const [from, to] = [...text.matchAll(/([\d.]+) (\S+)/g)].map(([, number, unit]) =>
      Math.round(Number(number) * units[unit]),
    );
    return [from, to];
  }

  /** On the page, from a time and the pixels below the timeline's top. */
  async place(time: number, y: number): Promise<[number, number]> {
    const [from, to] = await this.window();
    const box = (await this.timeline.locator("canvas").first().boundingBox())!;
    return [box.x + GUTTER + ((time - from) / (to - from)) * (box.width - GUTTER), box.y + y];
  }

  async click(time: number, y: number): Promise<void> {
    await this.page.mouse.click(...(await this.place(time, y)));
  }

  async hover(time: number, y: number): Promise<Locator> {
    await this.page.mouse.move(...(await this.place(time, y)));
    return this.page.getByRole("tooltip");
  }

  async drag(from: number, to: number, y = 200): Promise<void> {
    const [start, end] = [await this.place(from, y), await this.place(to, y)];
    await this.page.mouse.move(...start);
    await this.page.mouse.down();
    await this.page.mouse.move(...end, { steps: 3 });
    await this.page.mouse.up();
  }

  /** As CSS spells it; of the lower canvas, or of the one with the ruler and the cursor. */
  async pixel(time: number, y: number, layer = 0): Promise<string> {
    const [x] = await this.place(time, y);
    return this.timeline
      .locator("canvas")
      .nth(layer)
      .evaluate(
        (canvas: HTMLCanvasElement, [left, top]) =>
          `rgb(${canvas
            .getContext("2d")!
            .getImageData(left - canvas.getBoundingClientRect().x, top, 1, 1)
            .data.slice(0, 3)
            .join(", ")})`,
        [x, y],
      );
  }

  row(activity: string): Locator {
    return this.page
      .locator("tbody tr")
      .filter({ has: this.page.getByRole("button", { name: activity, exact: true }) });
  }

  colourOf(activity: string): Promise<string> {
    return this.row(activity)
      .locator(".swatch")
      .evaluate((swatch) => getComputedStyle(swatch).backgroundColor);
  }

  /** The first so many cells of each of the table's rows. */
  table(cells = 4): Promise<string[]> {
    return this.page.locator("tbody tr").evaluateAll(
      (rows, count) =>
        rows.map((row) =>
          [...row.children]
            .slice(0, count)
            .map((cell) => cell.textContent)
            .join(" | "),
        ),
      cells,
    );
  }

  /** The terms and values of the details. */
  async facts(): Promise<string[]> {
    const panel = this.page.getByRole("tabpanel", { name: "details" });
    const texts = await panel.locator("h2, dt, dd").allInnerTexts();
    return [
      texts[0],
      ...texts
        .slice(1)
        .flatMap((text, i, all) => (i % 2 ? [`${all[i - 1]}: ${text.replaceAll("\u202f", "")}`] : [])),
    ];
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
  }

  async press(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async download(act: () => Promise<void>): Promise<[string, Buffer]> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), act()]);
    return [download.suggestedFilename(), readFileSync(await download.path())];
  }
}

export const test = base.extend<{ user: User }>({
  user: async ({ page }, use) => {
    const user = new User(page);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      const text = message.text();
      // Chromium may still fetch the last viewer's icon, under the policy of the next one's page.
      const isLate = user.servers.slice(0, -1).some(({ address }) => text.includes(`${address}icon.svg`));
      if (text.includes("Content Security Policy") && !isLate) faults.push(text);
    });
    page.on(
      "request",
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
    );
    await use(user);
    for (const [status, said] of await Promise.all(user.servers.map((server) => server.stop())))
      if (status !== 0) faults.push(said);
    rmSync(user.folder, { recursive: true });
    expect(faults).toEqual([]);
  },
});
