using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using Newtonsoft.Json.Linq;
using Runebus;
using static Check;

/// <summary>The client as WebGL has it: pumped, on one thread, with a transport and a clock of the game's own.</summary>
static class Frames
{
    static readonly JObject Move = new() { ["type"] = "move" };

    public static void NothingHappensBetweenPumpsAndNoThreadOrTimerIsUsed()
    {
        var game = new Game();
        var versions = new List<long>();
        game.Client.Subscribe("match.0.a", update => versions.Add(update.Version), Unexpected);
        var (sent, asked) = (game.Client.SendAsync("match.0.a", Move, "m"), game.Client.GetAsync("/v1/games"));
        game.Welcome();
        Equal(0, Timer.ActiveCount);
        game.Socket.Say("{'type':'update','subscription':1,'version':7}");
        game.Socket.Say("{'type':'outcome','id':'m','version':7}");
        game.Requests[0].Answer(200, "[]");
        Equal((0, false, false), (versions.Count, sent.IsCompleted, asked.IsCompleted));

        // The game was paused for longer than the timeout, but the answers came in time.
        game.Wait(100);
        Equal((7, 7, "[]"), (versions.Single(), sent.Result.Version, asked.Result.ToString()));
        Equal((0, 0, 0), (ThreadPool.ThreadCount, ThreadPool.CompletedWorkItemCount, ThreadPool.PendingWorkItemCount));
    }

    public static void WaitsEndByTheGamesClock()
    {
        var game = new Game();
        var (sent, asked) = (game.Client.SendAsync("match.0.a", Move, "m"), game.Client.GetAsync("/v1/games"));
        var patient = game.Client.SendAsync("match.0.a", Move, timeout: Timeout.InfiniteTimeSpan);
        game.Wait(29);
        Equal((false, false), (sent.IsCompleted, asked.IsCompleted));
        game.Wait(2);
        Equal(("outcome_unknown", "m", "unreachable"), (Failure(sent).Code, Failure(sent).Id, Failure(asked).Code));
        Equal((true, false), (game.Requests.Single().IsEnded, patient.IsCompleted));
    }

    public static void ASilentSocketIsReplaced()
    {
        var game = new Game();
        game.Client.SendAsync("match.0.a", Move, "m", timeout: TimeSpan.FromHours(1));
        game.Welcome();
        var first = game.Socket;
        game.Wait(16);
        Equal("hello send ping", first.Types);
        game.Wait(16);
        game.Wait(1);
        game.Welcome();
        Equal((true, "hello send"), (first.IsEnded, game.Socket.Types));
        Equal("Connecting Open Connecting Open", string.Join(" ", game.Statuses));
    }

    public static void CancellingStopsTheRetriesAndTheCallbacks()
    {
        var game = new Game();
        var source = new CancellationTokenSource();
        game.Client.Subscribe("match.0.a", _ => throw new Exception("called after its end"), Unexpected, cancel: source.Token);
        var sent = game.Client.SendAsync("match.0.a", Move, "m", cancel: source.Token);
        var asked = game.Client.GetAsync("/v1/games", cancel: source.Token);
        game.Welcome();
        game.Socket.Say("{'type':'outcome','id':'m','retry_after':1}");
        game.Wait(0);
        game.Socket.Say("{'type':'update','subscription':1,'version':7}");
        source.Cancel();
        game.Wait(2);
        var late = game.Client.SendAsync("match.0.a", Move, cancel: source.Token);
        Equal((true, true, true), (sent.IsCanceled, asked.IsCanceled, late.IsCanceled));
        Equal(("hello subscribe send unsubscribe", true), (game.Socket.Types, game.Requests.Single().IsEnded));
    }

    public static void DisposingEndsEverythingAtOnce()
    {
        var game = new Game();
        game.Client.Subscribe("match.0.a", _ => throw new Exception("called after its end"), Unexpected);
        var (sent, asked) = (game.Client.SendAsync("match.0.a", Move, "m"), game.Client.GetAsync("/v1/games"));
        game.Welcome();
        game.Socket.Say("{'type':'update','subscription':1,'version':7}");
        game.Client.Dispose();
        Equal((true, true), (game.Socket.IsEnded, game.Requests.Single().IsEnded));
        game.Wait(100);
        Equal(("closed", "m", "closed", 1), (Failure(sent).Code, Failure(sent).Id, Failure(asked).Code, game.Sockets.Count));
        Throws<ObjectDisposedException>(() => game.Client.GetAsync("/v1/games"));
    }

    public static void ACallbackThatThrowsLosesNoUpdate()
    {
        var game = new Game();
        var versions = new List<long>();
        game.Client.Subscribe("match.0.a", update =>
        {
            versions.Add(update.Version);
            if (update.Version == 1) throw new FormatException();
        }, Unexpected);
        game.Welcome();
        game.Socket.Say("{'type':'update','subscription':1,'version':1}");
        game.Socket.Say("{'type':'update','subscription':1,'version':2}");
        Throws<FormatException>(game.Client.Pump);
        game.Client.Pump();
        Equal("1 2", string.Join(" ", versions));
    }

    public static void APausedGameKeepsLittleAndResumes()
    {
        var game = new Game();
        var count = 0;
        game.Client.Subscribe("match.0.a", update => Equal(++count, update.Version), Unexpected);
        game.Welcome();
        var view = new string('x', 1 << 20);
        for (var version = 1; version <= 20; version++)
            game.Socket.Say($"{{'type':'update','subscription':1,'version':{version},'view':'{view}'}}");
        game.Wait(0);
        game.Wait(1);
        game.Welcome();
        Equal((8, 8), (count, (int)game.Socket.Sent[1]["after"]!));
    }

    public static void OnlyWhatIsSafeIsRepeatedAfterAProxysPage()
    {
        var game = new Game();
        var (joined, asked) = (game.Client.JoinAsGuestAsync(), game.Client.GetAsync("/v1/games"));
        game.Requests[0].Answer(200, "");
        game.Requests[1].Answer(200, "<html>Log in to this Wi-Fi</html>");
        game.Wait(0);
        game.Wait(1);
        game.Requests[2].Answer(502, "<html>Bad gateway</html>");
        game.Wait(0);
        game.Wait(1);
        Equal(("unreachable", false, 4), (Failure(joined).Code, asked.IsCompleted, game.Requests.Count));
    }

    public static void UrlsAreTakenAsPeopleCopyThemAndQueriesStayText()
    {
        var german = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        german.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = german;
        foreach (var url in new[] { " HTTPS://Play.example/a/\n", "https://play.example:443/a/index.html?b#/c", "https://play.example/a/console#/d" })
        {
            var game = new Game(url);
            var query = new JObject { ["q"] = "é &#", ["include"] = new JArray("a", "b"), ["wait"] = 1.5, ["all"] = true, ["no"] = (string?)null };
            game.Client.GetAsync("/v1/x", query);
            game.Client.SendAsync("wallet", Move);
            Equal("https://play.example/a/v1/x?q=%C3%A9%20%26%23&include=a&include=b&wait=1.5&all=true", game.Requests[0].Url.AbsoluteUri);
            Equal("wss://play.example/a/v1/socket", game.Socket.Url.AbsoluteUri);
        }
        foreach (var url in new[] { "", "localhost:8470", "/a", "ws://play.example" }) Throws<ArgumentException>(() => new Game(url));
        Throws<ArgumentException>(() => new Game().Client.GetAsync("v1/games"));
    }

    sealed class Game : ITransport
    {
        public readonly RunebusClient Client;
        public readonly List<Exchange> Requests = new();
        public readonly List<Line> Sockets = new();
        public readonly List<ConnectionStatus> Statuses = new();
        double now;

        public Game(string url = "http://gateway.example") =>
            Client = new(url, new() { Token = "t", Pumped = true, Transport = this, Clock = () => now, OnStatus = Statuses.Add });

        public Line Socket => Sockets[^1];

        public void Wait(double seconds)
        {
            now += seconds;
            Client.Pump();
        }

        public void Welcome()
        {
            Socket.Open();
            Socket.Say("{'type':'welcome','now':0,'expires_in':900}");
            Client.Pump();
        }

        public IDisposable Request(string method, Uri url, string? token, string? body, Action<int, string> onAnswer)
        {
            Requests.Add(new(url, onAnswer));
            return Requests[^1];
        }

        public ISocket Connect(Uri url, Action onOpen, Action<string> onText, Action onClosed)
        {
            Sockets.Add(new(url, onOpen, onText));
            return Socket;
        }
    }

    record Ending : IDisposable
    {
        public bool IsEnded { get; private set; }

        public void Dispose() => IsEnded = true;
    }

    sealed record Exchange(Uri Url, Action<int, string> Answer) : Ending;

    sealed record Line(Uri Url, Action Open, Action<string> OnText) : Ending, ISocket
    {
        public readonly List<JToken> Sent = new();

        public string Types => string.Join(" ", Sent.Select(message => message["type"]));

        public void Send(string text) => Sent.Add(JsonText.Parse(text));

        public void Say(string text) => OnText(text.Replace('\'', '"'));
    }
}
