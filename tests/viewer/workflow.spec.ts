import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "./user.ts";

const NIGHT = `^1,0,workflow,night 0( 200) ^2,1,step,solve 5..10[ 10( 50)
  ^3,2,application,mpi#0 12( 15..20:f 40) ^4,2,application,mpi#1 14( 45) ^5,1,step,plot,solve 60( 140)3`;

test("the tree of spans folds with the timeline, leads to it, and follows a recording", async ({
  user,
  page,
}) => {
  const rows = async (): Promise<(string | null)[]> => {
    await user.timeline.focus();
    const names = new Set<string | null>();
    for (let i = 0; i < 9; i++) await page.keyboard.press("ArrowUp");
    for (let i = 0; i < 9; i++, await page.keyboard.press("ArrowDown"))
      names.add(await page.getByTestId("focused-row").textContent());
    return [...names];
  };
  await user.view(NIGHT);
  await user.tab("Workflow");
  await expect
    .poll(() => user.table(6))
    .toEqual([
      "night | completed | – | 200 ns | 80 ns | –",
      "solve | completed | 5 ns | 40 ns | 7 ns | –",
      "mpi, 2 ranks | ended | – | 33 ns | – | –",
      "plot | failed: 3 | – | 80 ns | – | 10 ns",
    ]);
  // Each bar has its activity's colour, and not the grey of the others.
  const bars = await page.locator(".ran").evaluateAll((all) => all.map((bar) => bar.style.background));
  expect(bars.filter((colour) => colour === "rgb(191, 195, 202)")).toEqual([]);
  const outer = ["workflow night · 5 locations", "night", "step solve · 3 locations", "solve"];
  expect(await rows()).toEqual([
    ...outer,
    "application mpi, 2 ranks · 2 locations",
    "rank 0",
    "rank 1",
    "plot",
  ]);

  await user.press("step");
  await expect.poll(() => user.table(1)).toEqual(["night", "solve", "plot"]);
  expect(await rows()).toEqual([...outer, "plot"]);
  await user.press("plot");
  await expect.poll(() => user.window()).toEqual([50, 150]);
  await expect(page.getByTestId("focused-row")).toHaveText("plot");
  await user.press("Inside night");
  await expect.poll(() => user.table(1)).toEqual(["night"]);

  const script = "tickwire span first -- cat; tickwire span second -- false";
  const words = `record --probe soft -o live.twt -- tickwire span --workflow day -- sh -c`.split(" ");
  const recorder = spawn("tickwire", [...words, script], {
    cwd: user.folder,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = once(recorder, "close");
  try {
    await expect(() => expect(user.bytes("live.twt").includes("first")).toBe(true)).toPass();
    await user.open(["live.twt"], "#tab=workflow");
    await expect.poll(() => user.table(2)).toEqual(["day | running", "first | running"]);
  } finally {
    recorder.stdin.end();
    await ended;
  }
  await expect
    .poll(() => user.table(2))
    .toEqual(["day | failed: 1", "first | completed", "second | failed: 1"]);
});
