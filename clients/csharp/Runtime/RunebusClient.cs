#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>
    /// One player's client. It connects when it is first needed, and again whenever the socket drops.
    /// Any thread may call it. Its tasks fail with <see cref="RunebusException"/>.
    /// </summary>
    public sealed class RunebusClient : IDisposable
    {
        private readonly EventLoop loop;
        private readonly Api api;
        private readonly Connection connection;
        private readonly Commands commands;
        private readonly Subscriptions subscriptions;
        private readonly HashSet<Action<RunebusException>> unanswered = new();
        private readonly TimeSpan timeout;
        private readonly string idPrefix = Guid.NewGuid().ToString("N").Substring(0, 20);
        private long idNumber;
        private bool isDisposed;

        /// <param name="url">The gateway's, or the address of one of its pages.</param>
        /// <param name="options">They are read once, here.</param>
        public RunebusClient(string url, ClientOptions? options = null)
        {
            options ??= new ClientOptions();
#if UNITY_WEBGL && !UNITY_EDITOR
            if (!options.Pumped || options.Transport is null)
                throw new PlatformNotSupportedException("WebGL has no threads or sockets: set the options Pumped and Transport");
#endif
            var transport = options.Transport ?? new DotNetTransport();
            timeout = options.Timeout;
            loop = new EventLoop(options);
            api = new Api(url, loop, transport, Seconds(timeout), options.OnLogin);
            (api.Login, api.Token) = (options.Login, options.Login?.Token ?? options.Token);
            connection = new Connection(api, loop, transport, options.OnStatus);
            subscriptions = new Subscriptions(connection, loop);
            commands = new Commands(connection, loop);
            connection.Refused += Close;
        }

        public Login? Login => api.Login;

        public ConnectionStatus Status => connection.Status;

        /// <summary>The server's time in ms since 1970, for a deadline's countdown.</summary>
        public long Now => DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() + connection.ClockOffset;

        /// <summary>With the option Pumped, call this each frame. Callbacks run and tasks end inside it.</summary>
        public void Pump() => loop.Pump();

        public Task<Login> JoinAsGuestAsync(CancellationToken cancel = default) => Begin("/v1/guests", null, cancel);

        public Task<Login> RegisterAsync(string name, string password, CancellationToken cancel = default) =>
            Begin("/v1/accounts", Credentials(name, password), cancel);

        public Task<Login> LogInAsync(string name, string password, CancellationToken cancel = default) =>
            Begin("/v1/logins", Credentials(name, password), cancel);

        /// <summary>Log in with an OpenID Connect provider's ID token. `name` is for an account that has none.</summary>
        public Task<Login> SignInAsync(string idToken, string? name = null, string? nonce = null, CancellationToken cancel = default) =>
            Begin("/v1/logins/oidc", IdToken(idToken, name, nonce), cancel);

        /// <summary>Let the ID token's holder sign in to this account. A guest keeps all that it has.</summary>
        public Task<Account> LinkAsync(string idToken, string? name = null, string? nonce = null, CancellationToken cancel = default) =>
            Request("POST", "/v1/account/links", IdToken(idToken, name, nonce), null, KeepAccount, cancel);

        /// <summary>Give a guest a name and a password.</summary>
        public Task<Account> UpgradeAsync(string name, string password, CancellationToken cancel = default) =>
            Request("PUT", "/v1/account/credentials", Credentials(name, password), null, KeepAccount, cancel);

        /// <summary>The client forgets the login at once. The task fails if the gateway couldn't be made to end it too.</summary>
        public Task LogOutAsync(bool everywhere = false, CancellationToken cancel = default) => Start<bool>(cancel, call =>
        {
            Close();
            var query = new JObject { ["everywhere"] = everywhere };
            call.OnEnd += api.Leave().Request("DELETE", "/v1/logins", null, query, _ => call.Succeed(true), error =>
            {
                // This login has ended already, which says nothing of the others.
                if (error.Code == "unauthenticated" && !everywhere) call.Succeed(true);
                else call.Fail(error);
            });
        });

        /// <summary>
        /// Send a command, again and again under one id if need be. A refusal is an outcome with an Error.
        /// `stream` is an id, or a kind alone for your own, such as "wallet".
        /// After a timeout or a cancellation the command may yet be applied: send it under the same id to find out.
        /// </summary>
        public Task<Outcome> SendAsync(
            string stream, JsonMessage command, string? id = null, long? expect = null, TimeSpan? timeout = null,
            CancellationToken cancel = default)
        {
            var message = new Send(id ?? NewId(), stream, command.Json) { Expect = expect };
            return Start<Outcome>(cancel, call => commands.Send(message, Seconds(timeout ?? this.timeout), call));
        }

        /// <summary>A command id that this player has never used.</summary>
        public string NewId() => $"{idPrefix}-{Interlocked.Increment(ref idNumber)}";

        /// <summary>
        /// Get each update after version `after`, or the present and all that follows, with no gap or repeat.
        /// `onError` means that the subscription has ended. `onIntro` asks for a match's intro, which comes first.
        /// </summary>
        /// <returns>Dispose of it to end the subscription.</returns>
        public IDisposable Subscribe(
            string stream, Action<Update> onUpdate, Action<RunebusException> onError, long? after = null,
            string[]? include = null, Action<MatchIntro>? onIntro = null, CancellationToken cancel = default)
        {
            lock (loop.Gate)
            {
                if (isDisposed) throw new ObjectDisposedException(nameof(RunebusClient));
                return subscriptions.Add(stream, onUpdate, onError, after, include ?? Array.Empty<string>(), onIntro, cancel);
            }
        }

        /// <summary>Any query. An array in `query` repeats its parameter.</summary>
        public Task<JToken> GetAsync(string path, JObject? query = null, CancellationToken cancel = default) =>
            Request("GET", path, null, query, answer => answer, cancel);

        public Task<JToken> RequestAsync(string method, string path, JsonMessage? body = null, CancellationToken cancel = default) =>
            Request(method.ToUpperInvariant(), path, body?.Json, null, answer => answer, cancel);

        /// <summary>Close the socket, end every subscription, and fail what waits for an outcome. The client can be used again.</summary>
        public void Close() => Close(null);

        /// <summary>Close for good, and fail the requests that are under way too.</summary>
        public void Dispose()
        {
            lock (loop.Gate)
            {
                isDisposed = true;
                Close();
                foreach (var fail in unanswered.ToList()) fail(RunebusException.Closed());
            }
        }

        private void Close(RunebusException? cause)
        {
            lock (loop.Gate)
            {
                connection.Close();
                commands.FailAll(cause);
                subscriptions.EndAll(cause);
            }
        }

        private Task<T> Start<T>(CancellationToken cancel, Action<Call<T>> start)
        {
            if (cancel.IsCancellationRequested) return Task.FromCanceled<T>(cancel);
            lock (loop.Gate)
            {
                if (isDisposed) throw new ObjectDisposedException(nameof(RunebusClient));
                var call = new Call<T>(loop, cancel);
                call.OnEnd += () => unanswered.Remove(call.Fail);
                unanswered.Add(call.Fail);
                start(call);
                return call.Task;
            }
        }

        private Task<T> Request<T>(
            string method, string path, JToken? body, JObject? query, Func<JToken, T> read, CancellationToken cancel)
        {
            if (!path.StartsWith("/", StringComparison.Ordinal)) throw new ArgumentException($"a path is like /v1/games, not {path}");
            return Start<T>(cancel, call =>
                call.OnEnd += api.Request(method, path, body, query, answer => call.Succeed(read(answer)), call.Fail));
        }

        private Task<Login> Begin(string path, JObject? body, CancellationToken cancel) => Request("POST", path, body, null, answer =>
        {
            var login = Login.FromJson(answer);
            // A socket serves one player.
            Close();
            api.Keep(login);
            return login;
        }, cancel);

        private Account KeepAccount(JToken answer)
        {
            var account = Account.FromJson(answer);
            if (Login is Login login && login.Account.Actor == account.Actor)
                api.Keep(new Login(account, login.Token, login.ExpiresIn, login.RefreshToken));
            return account;
        }

        private static JObject Credentials(string name, string password) => new() { ["name"] = name, ["password"] = password };

        private static JObject IdToken(string idToken, string? name, string? nonce)
        {
            var body = new JObject { ["id_token"] = idToken };
            if (name != null) body["name"] = name;
            if (nonce != null) body["nonce"] = nonce;
            return body;
        }

        private static double Seconds(TimeSpan time) => time == Timeout.InfiniteTimeSpan ? double.PositiveInfinity : time.TotalSeconds;
    }
}
