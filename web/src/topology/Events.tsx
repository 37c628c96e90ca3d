import { Link } from "react-router";
import { formatCount } from "../format/quantity";
import { formatMoment, toIso } from "../format/time";
import { Lines } from "../ui/Lines";
import { ListPanel } from "../ui/ListPanel";
import { SEVERITY_TONES, ToneIcon } from "../ui/Status";
import { describeRange, isLive, type TimeRange } from "../view/range";
import { useView } from "../view/url";
import { toBursts } from "./bursts";
import { useEvents } from "./queries";

/** The changes and Windows events that the charts mark. Each leads to the ownership of its moment. */
export function Events({ range }: { range: TimeRange }) {
  const view = useView();
  const { data, error } = useEvents(range);
  const cut = data && data.total > data.items.length && `the newest of ${formatCount(data.total)}`;
  return (
    <ListPanel
      title="Events"
      caption={[isLive(range) && describeRange(range), cut].filter(Boolean).join(" · ")}
      rows={data && toBursts(data.items)}
      error={error}
      empty="The topology did not change."
      pageRows={5}
      columns={[
        {
          title: "When",
          value: ([event]) => new Date(event.at),
          cell: ([{ at }]) => (
            <Link title="Ownership at this moment" to={view.linkTo("/balance", { at: toIso(Date.parse(at)) })}>
              {formatMoment(at)}
            </Link>
          ),
        },
        {
          title: "What happened",
          value: (burst) => burst.map((event) => event.summary).join(),
          cell: ([{ id, severity, summary }, ...others]) => (
            <Lines
              key={id}
              first={
                <>
                  {severity !== "info" && <ToneIcon tone={SEVERITY_TONES[severity]} />} {summary}
                </>
              }
              rest={others.map((event) => event.summary)}
            />
          ),
        },
      ]}
    />
  );
}
