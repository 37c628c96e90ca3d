using Headroom.Contracts.Load;
using Headroom.Simulator.Load;

namespace Headroom.Simulator.Tests;

public sealed class PairedStreamTests
{
    [Fact]
    public void Unthrottled_streams_keep_their_proportions()
    {
        var simulation = (Scenario.Lab with { Faults = [] }).Start(0);
        var workload = new Workload(8_192, 0, 100, Paired: [new(new(32_768, 100, 0), RelativeRate: 0.5)]);
        var point = new PointOrder(0, ["array1"], workload, 1, QueueDepth: 32, 0, WarmupSeconds: 0, Seconds: 2);
        var host = simulation.Cluster.Nodes.First(node => node.IsHost);
        var job = host.Job = new LoadJob(simulation.Cluster, host, point, () => 0);
        simulation.RunUntil(point.Seconds);

        var result = job.Result();
        Assert.Equal(2, (double)result.Reads.Count / result.Writes.Count, tolerance: 0.05);
    }
}
