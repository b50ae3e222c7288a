using System;
using System.Collections.Generic;
using System.Text;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;
using Runebus;

/// <summary>Drives the client for the conformance scenarios. tests/conformance/README.md has the protocol.</summary>
static class Driver
{
    static readonly Dictionary<string, IDisposable> subscriptions = new();
    static RunebusClient client = null!;

    public static void Run()
    {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        while (Console.ReadLine() is string line) Answer(JsonText.Parse(line));
    }

    static async void Answer(JToken call)
    {
        try
        {
            Say(new JObject { ["call"] = call["call"], ["result"] = await Do(call) });
        }
        catch (RunebusException error)
        {
            Say(new JObject { ["call"] = call["call"], ["error"] = Described(error) });
        }
    }

    static async Task<JToken?> Do(JToken call)
    {
        string Text(string name) => (string)call[name]!;
        var timeout = (double?)call["timeout"] is double seconds ? TimeSpan.FromSeconds(seconds) : (TimeSpan?)null;
        switch (Text("do"))
        {
            case "open":
                client = new RunebusClient(Text("url"), new ClientOptions
                {
                    Timeout = timeout!.Value,
                    Login = call["login"] is JObject saved ? Login.FromJson(saved) : null,
                    Token = Text("token"),
                    OnLogin = login => Say(new JObject { ["login"] = login?.Json }),
                });
                return null;
            case "close":
                client.Dispose();
                return null;
            case "join_as_guest":
                return (await client.JoinAsGuestAsync()).Json;
            case "get":
                return await client.GetAsync(Text("path"));
            case "send":
                return (await client.SendAsync(Text("stream"), (JObject)call["command"]!, Text("id"), (long?)call["expect"], timeout)).Json;
            case "subscribe":
                subscriptions[Text("subscription")] = Subscribe(call);
                return null;
            case "unsubscribe":
                subscriptions[Text("subscription")].Dispose();
                return null;
            default:
                throw new ArgumentException($"no such call: {call}");
        }
    }

    static IDisposable Subscribe(JToken call)
    {
        void Tell(string what, JToken news) => Say(new JObject { ["subscription"] = call["subscription"], [what] = news.DeepClone() });

        return client.Subscribe(
            (string)call["stream"]!,
            update =>
            {
                Tell("update", update.Json);
                (update.View as JObject)?.RemoveAll();
            },
            error => Tell("error", Described(error)),
            (long?)call["after"],
            call["include"]?.ToObject<string[]>(),
            (bool?)call["intro"] == true ? intro => Tell("intro", intro.Json) : null);
    }

    static JObject Described(RunebusException error) => new() { ["code"] = error.Code, ["id"] = error.Id };

    static void Say(JObject line) => Console.WriteLine(JsonText.Write(line));
}
