import { WifiOff } from "lucide-react";
import { useEffect } from "react";
import { NavLink, Outlet, ScrollRestoration } from "react-router";
import { FailingWebhooks } from "../alerts/FailingWebhooks";
import { OpenCount } from "../alerts/OpenCount";
import type { Session } from "../api/types";
import { link, stayConnected } from "../live/connection";
import { usePulse } from "../live/pulse";
import { Logo } from "../ui/Logo";
import { Notice } from "../ui/Status";
import { ClusterContext } from "../view/cluster";
import { useView } from "../view/url";
import { usePages } from "./pages";
import { TopBar } from "./TopBar";
import { useChosenCluster } from "./useChosenCluster";
import "./shell.css";

export function Shell({ session }: { session: Session }) {
  const view = useView();
  const pages = usePages();
  const { cluster, leaving } = useChosenCluster();
  const lost = link.useSelected((state) => state.lost);
  useEffect(() => stayConnected(), []);
  usePulse(cluster?.id);

  return (
    <ClusterContext value={cluster}>
      <div className="shell">
        <nav className="sidebar" aria-label="Pages">
          <Logo />
          {pages.map(({ path, title, Icon }) => (
            <NavLink key={path} to={view.linkTo(path)}>
              <Icon aria-hidden />
              {title}
              {path === "/alerts" && cluster && <OpenCount />}
            </NavLink>
          ))}
        </nav>
        <TopBar session={session} />
        <main className="stack">
          <FailingWebhooks />
          {!leaving && <Outlet />}
          {lost && (
            <div className="banner">
              <Notice tone="warn" icon={WifiOff}>
                <b>Reconnecting to the server.</b> Agents keep their data meanwhile, and the charts will fill in.
              </Notice>
            </div>
          )}
        </main>
      </div>
      <ScrollRestoration />
    </ClusterContext>
  );
}
