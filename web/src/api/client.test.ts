import { expect, test } from "vitest";
import { queryClient, replaceCookie, unwrap } from "./client";

const refuse = () => unwrap(Promise.resolve({ response: new Response(null, { status: 401 }) })).catch(() => {});

test("a refusal signs out, unless its request overlapped a change of password", async () => {
  queryClient.setQueryData(["session"], "ada");
  const sentBefore = refuse();
  await replaceCookie(async () => {
    await sentBefore;
    await refuse();
  });
  expect(queryClient.getQueryData(["session"])).toBe("ada");

  await refuse();
  expect(queryClient.getQueryData(["session"])).toBeNull();
});
