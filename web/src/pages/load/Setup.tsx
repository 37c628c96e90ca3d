import type { Run, Schemas } from "../../api/types";
import { formatMoment } from "../../format/time";
import { CopyBox } from "../../ui/CopyBox";
import { ListPanel } from "../../ui/ListPanel";
import { Panel } from "../../ui/Panel";

export function Setup({ run }: { run: Run }) {
  return (
    <>
      <Equivalents commands={run.details?.equivalents} caption="One agent's part in the first point" />
      <ListPanel
        title="Configuration"
        caption={run.plan ? `As it was on ${formatMoment(run.createdAt)}` : "As the files state it"}
        rows={run.details?.configuration}
        empty="None was recorded."
        pageRows={50}
        columns={[
          { title: "Of", value: (item) => item.group },
          { title: "Setting", value: (item) => item.name },
          { title: "Value", value: (item) => item.value, cell: (item) => <span className="wrap">{item.value}</span> },
        ]}
      />
      <ListPanel
        title="Agents"
        rows={run.details?.nodes}
        columns={[
          { title: "Node", value: (node) => node.name },
          { title: "Targets", value: (node) => node.targets.join(", ") },
          { title: "Files", unit: "bytes", value: (node) => node.totalBytes },
        ]}
      />
    </>
  );
}

export function Equivalents({
  commands,
  caption,
}: {
  commands?: Schemas["EquivalentCommands"] | null;
  caption: string;
}) {
  if (!commands) return null;
  return (
    <Panel title="The same with DISKSPD or fio" caption={caption}>
      <div className="panel-body stack">
        <CopyBox label="First, in PowerShell" text={commands.diskspdFill} />
        <CopyBox label="DISKSPD" text={commands.diskspd} />
        <CopyBox label="fio" text={commands.fio} />
        {commands.notes.length > 0 && <p className="muted">{commands.notes.join(" ")}</p>}
      </div>
    </Panel>
  );
}
