import type { ReactNode } from "react";
import { Checkbox, Input, Select } from "../../../ui/Fields";
import { DEFAULT_DRAFT, type Draft } from "./draft";
import { NUMBER, WHOLE_NUMBER, type Fields } from "./fields";
import { candidatesOf, type Offers } from "./offers";

const PERCENTILES = ["50", "90", "95", "99", "99.9", "99.99"];

export function SlaFields({ fields: { values, bind } }: { fields: Fields<Draft> }) {
  const isSweep = values.experiment === "sweep";
  return (
    <div className="columns">
      <Select
        label="Percentile"
        {...bind("percentile")}
        options={[...new Set([...PERCENTILES, values.percentile])].map((value) => ({ value, label: `p${value}` }))}
      />
      <Input
        label="Latency limit (ms)"
        placeholder={isSweep ? "None" : "Such as 5"}
        required={!isSweep}
        {...NUMBER}
        {...bind("limitMs")}
      />
      <Input label="IOPS needed within it" placeholder="Optional" {...NUMBER} {...bind("minIops")} />
    </div>
  );
}

/** What is folded away, by the words that say so when it has been set. */
function changedOf(draft: Draft, candidates: number): string[] {
  const differs = (...keys: (keyof Draft)[]) => keys.some((key) => draft[key] !== DEFAULT_DRAFT[key]);
  const isSweep = draft.experiment === "sweep";
  return [
    draft.nodeIds && draft.nodeIds.length !== candidates && "chosen nodes",
    isSweep && differs("blockSizesKiB") && "block sizes",
    isSweep && differs("writePercents") && "write shares",
    isSweep && differs("rates") && `a fixed rate of ${draft.rates} IOPS`,
    isSweep && differs("repeats") && `${draft.repeats} repeats`,
    isSweep && differs("limitMs") && "a latency limit",
    differs("steadyState") && "steady state",
    differs("cpus", "numaNode") && "affinity",
  ].filter((words) => typeof words === "string");
}

export function MoreSettings({
  fields,
  offers,
  children,
}: {
  fields: Fields<Draft>;
  offers: Offers;
  children: ReactNode;
}) {
  const { values: draft, bind, tick, change } = fields;
  const nodes = candidatesOf(draft, offers);
  const chosen = draft.nodeIds ?? nodes.map((node) => node.id);
  const changed = changedOf(draft, nodes.length);
  return (
    <details className="more-settings">
      <summary>
        More settings{" "}
        <span className="muted">
          {changed.length > 0
            ? `Set: ${changed.join(", ")}`
            : "Nodes, other sweeps, repeats, affinity, end time, guard"}
        </span>
      </summary>
      <div className="form">
        <fieldset>
          <legend>Nodes</legend>
          <div className="node-choices">
            {nodes.map(({ id, name }) => (
              <Checkbox
                key={id}
                label={name}
                checked={chosen.includes(id)}
                onChange={({ target }) =>
                  change({ nodeIds: target.checked ? [...chosen, id] : chosen.filter((other) => other !== id) })
                }
              />
            ))}
          </div>
        </fieldset>
        {draft.experiment === "sweep" && (
          <>
            <div className="columns">
              <Input label="Block sizes (KiB)" hint="Such as 4, 64, 512." {...bind("blockSizesKiB")} />
              <Input label="Write shares (%)" hint="Such as 0, 10, 30." {...bind("writePercents")} />
              <Input label="Fixed rates (IOPS)" hint="Over all nodes." placeholder="Unthrottled" {...bind("rates")} />
              <Input label="Repeats" hint="Three measure the noise." {...WHOLE_NUMBER} {...bind("repeats")} />
            </div>
            <SlaFields fields={fields} />
          </>
        )}
        <div className="columns">
          <Input label="CPUs" hint="To bind threads to, such as 0, 2, 4." placeholder="Any" {...bind("cpus")} />
          <Input label="NUMA node" hint="In place of CPUs." placeholder="Any" {...WHOLE_NUMBER} {...bind("numaNode")} />
          <Input
            label="Storage cache (GiB)"
            hint="Files must be larger. 0 for none."
            {...NUMBER}
            {...bind("cacheGiB")}
          />
        </div>
        <div className="toolbar">
          <Checkbox label="Warm up until IOPS are steady" {...tick("steadyState")} />
          {draft.steadyState && (
            <Input inline label="At most (s)" placeholder="300" {...WHOLE_NUMBER} {...bind("maxWarmupSeconds")} />
          )}
        </div>
        {children}
      </div>
    </details>
  );
}
