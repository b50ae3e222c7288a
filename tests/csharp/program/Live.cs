using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Runebus;
using Runebus.Kinds;
using static Check;

/// <summary>The client with a real gateway.</summary>
static class Live
{
    public static async Task Logins(string url, string idToken)
    {
        var saved = new List<string?>();
        using var client = new RunebusClient(url, new() { OnLogin = login => saved.Add(login?.ToString()) });
        var actor = (await client.JoinAsGuestAsync()).Account.Actor;
        Equal(actor, (await client.LinkAsync(idToken)).Actor);
        const string password = "correct horse é🎲";
        Equal("bad_name", await CodeOf(client.RegisterAsync("", password)));
        await client.UpgradeAsync("Åsa", password);
        Equal(("Åsa", false), (client.Login!.Account.Name, client.Login.Account.Guest));

        var kept = Login.FromJson(JsonText.Parse(saved[^1]!));
        kept.Token = "stale";
        using var later = new RunebusClient(url, new() { Login = kept });
        Equal(actor, Account.FromJson(await later.GetAsync("/v1/account")).Actor);

        await client.LogOutAsync(everywhere: true);
        Equal((null, null), (client.Login, saved[^1]));
        Equal("unauthenticated", await CodeOf(client.GetAsync("/v1/account")));
        using var ended = new RunebusClient(url, new() { Login = kept });
        Equal("unauthenticated", await CodeOf(ended.SendAsync("wallet", new Wallet.OpenWallet())));
        Equal(null, ended.Login);

        Equal("bad_login", await CodeOf(client.LogInAsync("Åsa", "not the password")));
        Equal(actor, (await client.LogInAsync("Åsa", password)).Account.Actor);
        Equal(false, actor == (await client.RegisterAsync("Bo", password)).Account.Actor);
        Equal("bad_login", await CodeOf(client.SignInAsync(idToken, nonce: "not the token's")));
        Equal(actor, (await client.SignInAsync(idToken)).Account.Actor);
    }

    public static void CallbacksRunInTheCallersContext(string url)
    {
        var context = new MainThread();
        SynchronizationContext.SetSynchronizationContext(context);
        var threads = new ConcurrentDictionary<(string, int), bool>();
        void Note(string what) => threads[(what, Environment.CurrentManagedThreadId)] = true;

        async Task Play()
        {
            using var client = new RunebusClient(url, new() { OnLogin = _ => Note("login"), OnStatus = _ => Note("status") });
            await client.JoinAsGuestAsync();
            TaskCompletionSource updated = new(), ended = new();
            client.Subscribe("match.0.none", _ => { }, _ => { Note("error"); ended.SetResult(); });
            client.Subscribe("wallet", _ => { Note("update"); updated.TrySetResult(); }, Unexpected, after: 0);
            // Other threads may call it too.
            var outcomes = await Task.WhenAll(
                Enumerable.Range(0, 8).Select(_ => Task.Run(() => client.SendAsync("wallet", new Wallet.OpenWallet(), "once"))));
            Equal(1, outcomes.Count(outcome => !outcome.Retry));
            await Task.WhenAll(updated.Task, ended.Task);
        }

        var playing = Play();
        while (!playing.IsCompleted) context.Queue.Take()();
        playing.GetAwaiter().GetResult();
        Equal("error login status update", string.Join(" ", threads.Keys.Select(each => each.Item1).OrderBy(what => what)));
        Equal(Environment.CurrentManagedThreadId, threads.Keys.Select(each => each.Item2).Distinct().Single());
    }

    sealed class MainThread : SynchronizationContext
    {
        public readonly BlockingCollection<Action> Queue = new();

        public override void Post(SendOrPostCallback callback, object? state) => Queue.Add(() => callback(state));
    }
}
